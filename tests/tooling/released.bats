#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What earlier releases stored still loads. In released/, v1 has the series files, bases
# and copies of commit 3c67d87, and a CSV that it wrote; v2 has those of 6a2cb12.

load project

# open_release NAME
open_release()
{
	rm -rf patches backports scripts/bases
	tar -xf "$BATS_TEST_DIRNAME/released/$1.tar.xz"
}

setup()
{
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$BATS_TEST_DIRNAME"/../../{Makefile,kernels,scripts,selftests} .
	open_release v1
	unset BASE SERIES CONFIG MAKEFLAGS MAKELEVEL
}

@test "each series lists the patches that it did, on each base" {
	for release in v1 v2; do
		open_release $release
		while read -r base series patches; do
			[ "$(make -s list BASE="$base" SERIES="$series" | xargs)" = "$patches" ]
		done <lists
		[ "$(wc -l <lists)" -gt 20 ]
	done
}

@test "the package takes the patches that it did, and a copy in rebased/ is found" {
	open_release v2
	scripts/check-backports --drift
	# shellcheck disable=SC2016
	ask='. scripts/lib/start-on-kdir.sh; . scripts/lib/stack/module.sh; start; scratch; eval "$0"'
	BASE=7.3 bash -c "$ask" 'module_part early-fix fix required optional' >found
	[ "$(grep -cE '^(patches/fixes-7.2|backports/6.12/tun-isolation|backports/7.3)/' found)" -eq 4 ]
	[ "$(bash -c "$ask" 'resolution patches/tun-drop-stats/0002-*')" = "$(echo rebased/*/*/*)" ]
}

@test "a base file, a manifest and copies of a release work beside today's kernels" {
	open_release v2
	rm -r patches scripts/bases/{6*,7.2*,net*} backports/{6*,compat*}
	cp -r "$BATS_TEST_DIRNAME/../../patches" .
	mv scripts/bases/7.{3,4}.base
	[ "$(make -s list BASE=7.4 SERIES=tun-controls)" = "$(make -s list BASE=7.3 SERIES=tun-controls)" ]

	mkdir patches/mine backports/7.3/mine
	touch patches/mine/{a.patch,cover-letter.txt} backports/7.3/mine/a.patch
	echo a.patch >patches/mine/series
	echo 'base = 7.3' >patches/mine/manifest
	[ "$(make -s list BASE=7.3 SERIES=mine)" = backports/7.3/mine/a.patch ]
	refused 'Add BASE=7.3' make -s list SERIES=mine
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
