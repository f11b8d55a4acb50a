# SPDX-License-Identifier: GPL-2.0
# netdev's rules for source code that checkpatch does not know.

applies()
{
	touches_kernel_code
}

# forbid FILE PERL-PATTERN MESSAGE: outside comments.
forbid()
{
	matching -nP -- "^(?!\s*(/\*|\*\s|//))$2" "$1" |
		awk -F: -v file="$1" -v why="$3" '{ print file ":" $1 ": " why }'
}

findings()
{
	local file

	extract_touched "$1" "${BUILD_PATHS[@]}"
	for file in "${FILES[@]}"; do
		say "Reading $file"
		forbid "$file" '.*\bmodule_param\w*\(' "no new module parameters"
		forbid "$file" '.*\b(dev_hold|dev_put|get_net|put_net)\(' \
		       "deprecated: take and drop the reference with a tracker"
		forbid "$file" '.*\binit_dummy_netdev\(' "deprecated: use alloc_netdev_dummy()"
		[[ $file != *.c ]] ||
			forbid "$file" '[\w\s]*\b(__)?inline(__)?\b' \
			       "no inline in a .c file; let the compiler decide"
		[[ $file != *.h ]] ||
			forbid "$file" 'static\s(?!.*inline)[^=]*\w\(' \
			       "a static function in a header must be inline"
		[[ $file != drivers/net/* ]] ||
			forbid "$file" '.*\b__free\(' "no __free() in drivers/net"
	done
}

check()
{
	new_findings findings
}
