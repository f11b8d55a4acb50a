# SPDX-License-Identifier: GPL-2.0
# The litmus tests of models/litmus/. Each describes an outcome that must never
# happen. Each comment "// needed: TAG" in TEST yields a case TEST-no-TAG, which
# lacks the lines with that tag and must sometimes show the outcome.
. "${BASH_SOURCE%/*}/../core/common.sh"

litmus_cases()
{
	local test

	for test in $(stems "$ROOT/models/litmus" .litmus); do
		echo "$test"
		sed -n "s|.*// needed: \([a-z-]*\)$|$test-no-\1|p" \
		    "$ROOT/models/litmus/$test.litmus" | sort -u
	done
}

# litmus_run CASE: work in the current folder, and print the verdict.
litmus_run()
{
	local name=$1 test=${1%%-no-*} expected=Never found here=$PWD

	[ "$name" = "$test" ] || expected=Sometimes
	# An atomic operation cannot go, so it loses its ordering instead.
	sed -E "\|// needed: ${name#"$test"-no-}\$|{
			s/(atomic_fetch_[a-z]+)\(/\1_relaxed(/; t; d
		}" "$ROOT/models/litmus/$test.litmus" >test.litmus
	(cd "$BASE_DIR/src/tools/memory-model" &&
		 "${HERD[@]}" -conf linux-kernel.cfg "$here/test.litmus") >log 2>&1 ||
		true

	# A flag means a misused lock or a data race. With no execution at all,
	# "Never" would be empty.
	found=$(awk '/^Flag / { print "flag " $2; exit }
		     /^Observation / { print $4 + $5 ? $3 : "no execution" }' log)
	if [ "$found" = "$expected" ]; then
		echo "$found"
	else
		echo "expected $expected, found ${found:-an error}"
		return 1
	fi
}
