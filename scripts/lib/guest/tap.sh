# SPDX-License-Identifier: GPL-2.0
# Running test programs in a guest, and judging their TAP output.
. "${BASH_SOURCE%/*}/../core/tally.sh"
. "${BASH_SOURCE%/*}/programs.sh"

# run_tests KERNEL LOG COMMAND...: each COMMAND is a quoted command line. The
# whole output goes to out/logs/LOG.tap; failures and totals are printed. Fail
# unless every test passed: a skip is a failure. A kernel message is no fault if
# it matches a "provoked" line of a manifest.
run_tests()
{
	local kernel=$1 name=$2 log=$OUT/logs/$2.tap status=0
	shift 2

	mkdir -p "$OUT/logs"
	GUEST_TIMEOUT=${GUEST_TIMEOUT:-$((900 + 120 * $#))} \
	GUEST_IGNORE=$(stack_values provoked | paste -sd '|') \
	"$ROOT/scripts/guest" "$kernel" "$name" "$ROOT/scripts/in-guest/tests" "$@" |
		tee "$log" | tap_summary || status=$?
	[ "$status" -eq 0 ] || say "The whole output is $log"
	return "$status"
}

# Read the output of in-guest/tests. The kernel's own tun test expects some of
# its cases to fail, and marks them XFAIL. A kselftest explains a failure before
# its verdict; set NOTES_FOLLOW for bats, which does so after it.
tap_summary()
{
	local counts

	{ counts=$(awk -W interactive -v follow="${NOTES_FOLLOW:-}" '
	/^# program / { name = $3; start = passed + failed; notes = ""; next }
	/^# starting again/ { passed = 0; next }
	/^not ok / || /^ok .*# *(SKIP|skip)/ { failed++; print notes $0; notes = ""; next }
	/^ok / {
		notes = ""
		if (++passed % 100 == 0)
			print name ": " passed + failed - start " tests so far"
		next
	}
	/^# exit / {
		ran = passed + failed - start
		if (!ran || ($3 && failed == failed_before)) {
			failed++
			print notes "not ok " name " exited with " $3 " after " ran " tests"
		}
		print name ": " ran " tests in " $5 " s"
		failed_before = failed
		next
	}
	/^# (lockdep|running Linux)/ || (follow && /^#/) { print; next }
	{ notes = notes $0 "\n" }
	END { print passed + 0, failed + 0 >"/dev/fd/4" }' 4>&1 >&3 2>/dev/null); } 3>&1
	totals "${counts% *}" "${counts#* }"
}
