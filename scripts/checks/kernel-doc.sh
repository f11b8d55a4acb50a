# SPDX-License-Identifier: GPL-2.0
# No new warning from kernel-doc -Wall.

applies()
{
	touches_kernel_code
}

findings()
{
	extract_touched "$1" "${BUILD_PATHS[@]}"
	[ ${#FILES[@]} -gt 0 ] || return 0
	say "kernel-doc -Wall -none ${FILES[*]}"
	python3 -B "$(judging_scripts)/kernel-doc" -Wall -none "${FILES[@]}" 2>&1 |
		sed -E 's/^(Warning|Error): //'
}

check()
{
	need python3
	new_findings findings
}
