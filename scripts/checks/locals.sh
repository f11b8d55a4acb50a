# SPDX-License-Identifier: GPL-2.0
# Local variables are declared longest line first.

applies()
{
	touches '*.[ch]'
}

findings()
{
	extract_touched "$1" '*.[ch]'
	[ ${#FILES[@]} -gt 0 ] || return 0
	say "Reading ${FILES[*]}"
	awk -f "$ROOT/scripts/checks/locals.awk" "${FILES[@]}"
}

check()
{
	new_findings findings
}
