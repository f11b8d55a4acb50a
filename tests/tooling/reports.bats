#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The reports and exit statuses of test, bisect, stress and compare, as prove, the kernel's
# kunit.py and an XML parser read them. The guest is a stand-in that runs the file "guest".
# shellcheck disable=SC2016,SC2030,SC2031 # literal $; each test is a subshell

bats_require_minimum_version 1.5.0
load toy

setup_file()
{
	KUNIT=$(cd "$BATS_TEST_DIRNAME/../.." && env -u SERIES -u CONFIG BASE=7.2 bash -c \
		'. scripts/lib/start.sh; start; scripts/fetch; echo "$BASE_DIR/src/tools/testing/kunit"')
	export KUNIT
}

setup()
{
	toy_setup
	unset KDIR RANGE TEST PATCH ARCH
	printf '%s\n' 'offers = switches' >patches/manifest
	printf '%s\n' '#!/bin/bash' 'kernel=$1/bzImage fault=out/logs/$2.fault' '. ./guest' >scripts/guest
	printf '%s() { echo none; }\n' kernel_selftests program_of >>scripts/lib/guest/programs.sh
}

# prints LINE...: what the guest does.
prints()
{
	printf 'printf "%%s\\n" %s\n' "${*@Q}" >guest
}

# reports NAME PASSED FAILED: each of the three readers counts that.
reports()
{
	local all=$(($2 + $3)) said

	said=$(prove -e cat "out/$1.tap" 2>&1) || [ "$3" -gt 0 ]
	echo "$said"
	[[ $said == *"Tests=$all,"* && $said != *'Parse errors'* ]]
	[[ $3 -eq 0 || $said == *"Failed: $3)"* ]]
	said=$(/usr/bin/python3 -B "$KUNIT/kunit.py" parse "$PWD/out/$1.tap" 2>&1) || [ "$3" -gt 0 ]
	echo "$said"
	[[ $said == *"Ran $all tests: "* && $said != *'[ERROR]'* ]]
	[[ $3 -eq 0 || $said == *"failed: $3"* ]]
	[ "$(junit "$1" | grep -c '^case')" -eq "$all" ]
	[ "$(junit "$1" | grep -cE '^(failure|error)')" -eq "$3" ]
}

junit()
{
	/usr/bin/python3 -c 'import sys, xml.etree.ElementTree as tree
for case in tree.parse(sys.argv[1]).getroot():
    print("case", case.get("classname"), "|", case.get("name"))
    for why in case:
        print(why.tag, repr(why.text))' "out/$1.xml"
}

# A guest in which the case WORD fails on a kernel with that word.
fails_on_words()
{
	cat >guest <<-'END'
		echo '# program p'
		for word in bad worse; do
			! grep -qx "$word" "$kernel" || printf 'not '
			echo "ok 1 $word"
		done
		echo '# exit 0 after 0'
	END
}

# statuses: those of scripts/bisect for each patch in its matrix.
statuses()
{
	local n status

	for n in $(scripts/bisect --matrix | tr '[],' ' '); do
		status=0
		PATCH=$n scripts/bisect >&2 || status=$?
		printf %s "$status"
	done
}

@test "every case of every program is counted, and a failure in the last one shows" {
	local first=('# program a' 'TAP version 13' 1..2 'ok 1 x.one' 'ok 2 x.two # XFAIL known' '# exit 0 after 1')

	prints "${first[@]}" '# program b' 'TAP version 13' 1..1 'ok 1 y.one' '# exit 0 after 1'
	run -0 scripts/test
	[ "${lines[-1]}" = '3 passed, 0 failed' ]
	reports test-toy-backpressure-plain 3 0

	prints "${first[@]}" '# program b' 1..1 '# Starting' '#  RUN  y.one' '# b.c:7: Expected 1 < 0' \
		'not ok 1 y.one' '# exit 1 after 1'
	run -1 scripts/test
	reports test-toy-backpressure-plain 2 1
	grep -F 'classname="b" name="y.one"><failure message="# b.c:7: Expected 1 &lt; 0">' out/test-*.xml
}

@test "a skip, a crash and odd text stay failures" {
	prints '# program a' 'ok 1 skipped # SKIP why' '# Subtest: x' $'\e[1m \xff <&>' \
		'not ok 2 é "a#b" # TODO' '# exit 1 after 1' '# program b' 'ok 1 fine' '# exit 139 after 1'
	run -1 scripts/test
	reports test-toy-backpressure-plain 1 3
	[[ $(junit test-toy-backpressure-plain) == *'case a | é "a#b" # TODO'* ]]
}

@test "a run that is repeated reports each pass once" {
	prints '# program a' 'ok 1 x' '# starting again' '# program a' 'ok 1 x' '# exit 0 after 1'
	run -0 scripts/test
	reports test-toy-backpressure-plain 1 0
}

@test "a kernel fault is a failed test" {
	prints '# program a' 'ok 1 x' '# exit 0 after 1'
	echo 'echo "WARNING: planted" >"$fault"; exit 1' >>guest
	run -1 scripts/test
	reports test-toy-backpressure-plain 1 1
	[[ $(junit test-toy-backpressure-plain) == *'without a fault'*'WARNING: planted'* ]]
	run -1 scripts/stress
}

@test "a broken set-up has the status 2, and leaves no report of a pass" {
	echo CONFIG_BRIDGE=y >scripts/configs/host.config
	for run in test-toy-all-host bisect-toy-all-host stress-toy-all-host compare-toy-all-default; do
		export SERIES=all CONFIG=host
		prints '# program a' 'ok 1 x' '# exit 0 after 1'
		run -0 "scripts/${run%%-*}"
		echo 'exit 1' >guest
		run -2 "scripts/${run%%-*}"
		run ! prove -e cat "out/$run.tap"
		[[ $(junit "$run") == *$'\nerror '* ]]
		CONFIG=nonesuch run -2 "scripts/${run%%-*}"
	done
}

@test "stress and compare report their checks" {
	prints '# seed 1' 'ok 1 seed 1: fine'
	run -0 scripts/stress
	reports stress-toy-backpressure-plain 2 0
	prints '# the last steps' 'not ok 1 seed 1: lost'
	run -1 scripts/stress
	reports stress-toy-backpressure-plain 0 1

	echo CONFIG_BRIDGE=y >scripts/configs/host.config
	prints 'TAP version 13' 1..2 'not ok 1 ring=1' '# delivery: halved' 'ok 2 ring=2' '# Of 1 setups'
	run -1 scripts/compare
	reports compare-toy-all-default 1 1
	[[ $(junit compare-toy-all-default) == *"ring=1"$'\n'"failure '# delivery: halved'"* ]]
}

@test "bisect reports the cases of every step in one document" {
	fails_on_words
	toy_patch bad
	run -1 scripts/bisect
	[[ $output == *'The first to fail: patches/bad.patch'*'3 passed, 1 failed' ]]
	reports bisect-toy-backpressure-plain 14 1
	grep -qE '^not ok [0-9]+ patch 3 p bad$' out/bisect-toy-backpressure-plain.tap
}

@test "a patch alone is blamed for what it brings, and for nothing before it" {
	fails_on_words
	for word in bad fine worse; do toy_patch "$word"; done
	[ "$(statuses)" = 00131 ]
	reports bisect-toy-backpressure-plain-4 3 1
	PATCH=0 run -0 scripts/bisect
	PATCH=6 refused "unknown PATCH '6'" make bisect
}

@test "the same holds for a warning and a build that breaks" {
	fails_on_words
	toy_patch 'source: warning: planted' warns
	toy_patch fine
	toy_patch 'source: error: planted' breaks
	toy_patch later
	[ "$(statuses)" = 001013 ]
	[[ $(junit bisect-toy-backpressure-plain-5) == *'patch 5: breaks | builds'*'error: planted'* ]]
}
