# SPDX-License-Identifier: GPL-2.0
# The reports of scripts/check. A cell is NUMBER-CHECK. Its findings are in
# $RESULTS/CELL, which is empty if it passed and absent if it did not apply.
. "${BASH_SOURCE%/*}/../core/base.sh"
. "${BASH_SOURCE%/*}/../core/tally.sh"

subject()
{
	base_git log -1 --format=%s "${COMMITS[$1]}"
}

# count_failed CELL...
count_failed()
{
	local cell failed=0

	for cell; do
		[ ! -s "$RESULTS/$cell" ] || failed=$((failed + 1))
	done
	echo "$failed"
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

# print_tap CELL...
print_tap()
{
	local cell i=0

	printf 'TAP version 13\n1..%d\n' $#
	for cell; do
		[ ! -s "$RESULTS/$cell" ] || printf 'not '
		echo "ok $((++i)) patch ${cell/-/ }"
		sed 's/^/# /' "$RESULTS/$cell"
	done
}

xml_text()
{
	{ iconv -c -f UTF-8 -t UTF-8 || true; } | tr -d '\000-\010\013-\037' |
		sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g; s/"/\&quot;/g'
}

# print_junit CELL...
print_junit()
{
	local cell

	echo '<?xml version="1.0" encoding="UTF-8"?>'
	printf '<testsuite name="%s" tests="%d" failures="%d">\n' \
	       "$(xml_text <<<"${REPORT##*/}")" $# "$(count_failed "$@")"
	for cell; do
		printf '  <testcase classname="patch %d: %s" name="%s">' \
		       "${cell%%-*}" "$(subject "${cell%%-*}" | xml_text)" "${cell#*-}"
		[ ! -s "$RESULTS/$cell" ] ||
			printf '<failure message="%s">%s</failure>' \
			       "$(head -n 1 "$RESULTS/$cell" | xml_text)" \
			       "$(xml_text <"$RESULTS/$cell")"
		echo '</testcase>'
	done
	echo '</testsuite>'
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

# print_verdict CELL...: the findings and the totals. Fail if there are any.
print_verdict()
{
	local cell failed

	for cell; do
		[ -s "$RESULTS/$cell" ] || continue
		echo "Patch ${cell%%-*} fails ${cell#*-} (out/logs/$LOGS/$cell.log):"
		sed -e 's/^/  /' -e '20{$!s/$/\n  .../;q}' "$RESULTS/$cell"
	done
	[ $# -gt 0 ] || echo "Nothing was checked."
	failed=$(count_failed "$@")
	echo "Reports: out/${REPORT##*/}.tap and .xml"
	totals $(($# - failed)) "$failed" || [ $# -eq 0 ]
}
