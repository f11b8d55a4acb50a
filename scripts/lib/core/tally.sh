# SPDX-License-Identifier: GPL-2.0
# Verdicts, and the line "N passed, N failed" that ends a run.

# pass TEXT, fail TEXT: report one verdict of a script's own.
pass()
{
	echo "ok $((PASSED = ${PASSED:-0} + 1, PASSED + ${FAILED:=0})) $1"
}

fail()
{
	echo "not ok $((FAILED = ${FAILED:-0} + 1, FAILED + ${PASSED:=0})) $1"
}

# expect TEXT COMMAND...
expect()
{
	if "${@:2}"; then pass "$1"; else fail "$1"; fi
}

# totals [PASSED FAILED]: fail if anything failed, or nothing passed.
# shellcheck disable=SC2120
totals()
{
	set -- "${1:-${PASSED:-0}}" "${2:-${FAILED:-0}}"
	echo "$1 passed, $2 failed"
	(($1 && !$2))
}
