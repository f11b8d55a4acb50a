# SPDX-License-Identifier: GPL-2.0
# A run that judges: its cases, its two reports and its exit status. That is 0 if every
# case passed, 1 if one failed, and 2 if the run could not be made, whatever stopped it.
#
# The file $CASES has lines with tabs between their fields:
#
#   pass|fail|error GROUP NAME    a case. TAP leaves out what follows ": " in a group
#   note TEXT                     explains the case above
. "${BASH_SOURCE%/*}/../core/common.sh"
. "${BASH_SOURCE%/*}/../core/tally.sh"

# start_run FUNCTION: start the script with that, and set SCRATCH and CASES.
start_run()
{
	unset SCRATCH REPORT VERDICT
	trap 'leave_run $?' EXIT
	"$1"
	scratch
	trap 'leave_run $?' EXIT
	CASES=$SCRATCH/cases
	: >"$CASES"
}

# report_as NAME: the reports are out/NAME.tap and out/NAME.xml.
report_as()
{
	mkdir -p "$OUT/logs"
	REPORT=$OUT/$1
	rm -f "$REPORT".{tap,xml}
}

# add_case pass|fail|error GROUP NAME [NOTES]
add_case()
{
	printf '%s\t%s\t%s\n' "$1" "${2//$'\t'/ }" "${3//$'\t'/ }"
	[ -z "${4:-}" ] || printf 'note\t%s\n' "${4//$'\n'/$'\nnote\t'}"
} >>"$CASES"

# Filter the output of test programs, as cases.awk says, and end with the totals.
tap_summary()
{
	local counts

	{ counts=$(CASES=${CASES:-} awk -W interactive -f "$ROOT/scripts/lib/report/cases.awk" \
			4>&1 >&3 2>/dev/null); } 3>&1
	totals "${counts% *}" "${counts#* }"
}

# add_output PROGRAM FILE: the cases in what it printed, which was shown already.
add_output()
{
	{ echo "# program $1"; cat "$2"; } | tap_summary >/dev/null || true
}

count_cases()
{
	grep -ac "^$1" "$CASES" || true
}

write_reports()
{
	# XML has no way to write these.
	{ iconv -c -f UTF-8 -t UTF-8 "$CASES" || true; } | tr -d '\000-\010\013-\037' >"$SCRATCH/text"
	awk -f "$ROOT/scripts/lib/report/tap.awk" "$SCRATCH/text" >"$REPORT.tap"
	SUITE=${REPORT##*/} awk -f "$ROOT/scripts/lib/report/junit.awk" "$SCRATCH/text" >"$REPORT.xml"
	echo "Reports: out/${REPORT##*/}.tap and .xml"
}

# end_run [PASSED FAILED [STATUS]]: write the reports, print the totals, by default
# of the cases, and exit. STATUS takes the place of 1.
# shellcheck disable=SC2120
end_run()
{
	write_reports
	VERDICT=0
	totals "${1:-$(count_cases pass)}" "${2:-$(count_cases fail)}" || VERDICT=${3:-1}
	exit "$VERDICT"
}

# leave_run STATUS. A run that ends without a verdict says so in its reports.
leave_run()
{
	local status=$1

	set +e
	if [[ -z ${VERDICT:-} && $status -ne 0 ]]; then
		[ "$status" -eq 130 ] || status=2
		if [ -n "${REPORT:-}" ]; then
			add_case error set-up 'the run comes to its end' 'It stopped early. Its output says why.'
			write_reports >/dev/null
		fi
	fi
	[ -z "${SCRATCH:-}" ] || rm -rf --one-file-system "$SCRATCH"
	exit "$status"
}
