# SPDX-License-Identifier: GPL-2.0
# Running test programs in a guest, and judging their TAP output.
. "${BASH_SOURCE%/*}/../report/run.sh"
. "${BASH_SOURCE%/*}/programs.sh"

# watched_guest KERNEL LOG COMMAND...: as scripts/guest, but a kernel that reports a
# fault, hangs or dies is a failed test at the end of the output, and no error.
watched_guest()
{
	local fault=$OUT/logs/$2.fault

	rm -f "$fault"
	"$ROOT/scripts/guest" "$@" && return
	[ -s "$fault" ] || return
	printf '\n# %s\nnot ok the kernel runs without a fault\n' "$(<"$fault")"
}

# run_tests KERNEL LOG COMMAND...: each COMMAND is a quoted command line. The whole
# output goes to out/logs/LOG.tap; failures and totals are printed. Return 1 unless
# every test passed, and 2 if the guest could not be run. A kernel message is no fault
# if it matches a "provoked" line of a manifest.
run_tests()
{
	local kernel=$1 name=$2 log=$OUT/logs/$2.tap
	shift 2

	mkdir -p "$OUT/logs"
	GUEST_TIMEOUT=${GUEST_TIMEOUT:-$((900 + 120 * $#))} \
	GUEST_IGNORE=$(stack_values provoked | paste -sd '|') \
	watched_guest "$kernel" "$name" "$ROOT/scripts/in-guest/tests" "$@" |
		tee "$log" | tap_summary && return
	[ "${PIPESTATUS[0]}" -eq 0 ] || return 2
	say "The whole output is $log"
	return 1
}

# run_cases KERNEL LOG COMMAND...: the same, for a run that reports. A failure is in its
# cases, and it prints the totals itself.
run_cases()
{
	run_tests "$@" | sed -uE '/^[0-9]+ passed, [0-9]+ failed$/d' || [ $? -eq 1 ] || exit 2
}
