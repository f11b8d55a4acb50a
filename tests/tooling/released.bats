#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Version 1 of the stored formats still loads. released/ holds the series files,
# bases and copies of commit 3c67d87, and a CSV that it wrote.

setup()
{
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$BATS_TEST_DIRNAME"/../../{Makefile,scripts,selftests} .
	rm -r scripts/bases
	tar -xf "$BATS_TEST_DIRNAME/released/v1.tar.xz"
	unset BASE SERIES CONFIG MAKEFLAGS MAKELEVEL
}

@test "each series lists the patches that it did, on each base" {
	while read -r base series patches; do
		[ "$(make -s list BASE="$base" SERIES="$series" | xargs)" = "$patches" ]
	done <lists
	[ "$(wc -l <lists)" -gt 20 ]
}

@test "the tests of a series are still found" {
	# shellcheck disable=SC2016
	SERIES=all bash -c '. scripts/lib/start.sh; . scripts/lib/guest/programs.sh; start
		program() { echo "${1##*/}"; }
		for name in $(series_tests); do test_program "$name"; done
		stack_values provoked; stack_values every-step' >found
	[ "$(grep -c '\.c$' found)" -eq 13 ]
	grep -F 'NETDEV WATCHDOG' found
	grep -F 'veth_reconfig -t' found
}

@test "the copies have not drifted, and the series apply" {
	scripts/check-backports --drift
	SERIES=all scripts/tree
}

@test "a saved CSV gives the report that it did" {
	scripts/packages bench
	mv rx-cost.txt then.txt
	scripts/bench-report rx-cost.csv
	diff then.txt rx-cost.txt
}
