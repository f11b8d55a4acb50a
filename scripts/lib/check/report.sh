# SPDX-License-Identifier: GPL-2.0
# The reports of scripts/check. A cell is NUMBER-CHECK. Its findings are in
# $RESULTS/CELL, which is empty if it passed and absent if it did not apply.
. "${BASH_SOURCE%/*}/../core/base.sh"
. "${BASH_SOURCE%/*}/../report/run.sh"

subject()
{
	base_git log -1 --format=%s "${COMMITS[$1]}"
}

# print_matrix CELL...
print_matrix()
{
	local cell comma=

	printf '['
	for cell; do
		printf '%s{"patch":%d,"check":"%s"}' "$comma" "${cell%%-*}" "${cell#*-}"
		comma=,
	done
	echo ']'
}

# add_cells CELL...: as the cases of the run.
add_cells()
{
	local cell verdict

	for cell; do
		verdict=pass
		[ ! -s "$RESULTS/$cell" ] || verdict=fail
		add_case "$verdict" "patch ${cell%%-*}: $(subject "${cell%%-*}")" "${cell#*-}" "$(<"$RESULTS/$cell")"
	done
}

# print_table CHECK...: a row for each check, a column for each patch.
print_table()
{
	local n name verdict

	echo
	for n in "${!COMMITS[@]}"; do
		printf '%2d  %s\n' "$n" "$(subject "$n")"
	done
	printf '\n%-12s' patch
	printf '%6s' "${!COMMITS[@]}"
	for name; do
		printf '\n%-12s' "$name"
		for n in "${!COMMITS[@]}"; do
			verdict=-
			[ ! -e "$RESULTS/$n-$name" ] || verdict=ok
			[ ! -s "$RESULTS/$n-$name" ] || verdict=FAIL
			printf '%6s' "$verdict"
		done
	done
	printf '\n\n'
}

# print_findings CELL...
print_findings()
{
	local cell

	for cell; do
		[ -s "$RESULTS/$cell" ] || continue
		echo "Patch ${cell%%-*} fails ${cell#*-} (out/logs/$LOGS/$cell.log):"
		sed -e 's/^/  /' -e '20{$!s/$/\n  .../;q}' "$RESULTS/$cell"
	done
}
