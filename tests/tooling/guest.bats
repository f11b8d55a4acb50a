#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What makes a run in the real guest fail.

bats_require_minimum_version 1.5.0
load toy

setup_file()
{
	local root=$BATS_TEST_DIRNAME/../..

	KERNEL=$("$root/scripts/kernel")
	export KERNEL PROJECT="$BATS_FILE_TMPDIR/a project"
	mkdir "$PROJECT"
	cp -r "$root"/{kernels,scripts,patches} "$PROJECT"
}

guest()
{
	"$PROJECT/scripts/guest" "$KERNEL" test "$@"
}

# summary LINE...: judge that output of a test program.
summary()
{
	# shellcheck disable=SC2016
	printf '%s\n' '# program p' "$@" |
		ROOT=$PROJECT bash -c '. "$ROOT/scripts/lib/report/run.sh"; tap_summary'
}

# Any boot may be repeated, with a notice on standard error.
comes_through()
{
	# shellcheck disable=SC2016
	run -7 --separate-stderr \
		guest bash -c 'echo "$PWD|$1"; exit 7' - '$(a "b")'
	[ "$output" = "$PROJECT|\$(a \"b\")" ]
}

@test "the command's arguments, folder, output and status come through" {
	comes_through
}

@test "a trap during the boot leaves the command's output alone" {
	local qemu=$BATS_TEST_TMPDIR/qemu-system-x86_64

	# In place of QEMU, once.
	cat >"$qemu" <<-'END'
		#!/bin/sh
		echo 'Oops: int3' >"$PROJECT/out/logs/test.console"
		rm "$0"
	END
	chmod +x "$qemu"
	ACCEL=tcg PATH=$BATS_TEST_TMPDIR:$PATH comes_through
	[ ! -e "$qemu" ]
}

@test "a kernel warning fails a command that succeeded" {
	refused 'reported: WARNING: planted' \
		guest bash -c 'echo "<4>WARNING: planted" >/dev/kmsg'
	grep 'WARNING: planted' "$PROJECT/out/logs/test.fault"
}

@test "a QEMU that does not start is no fault of the kernel" {
	ACCEL=tcg GUEST_QEMU_ARGS=-nonesuch refused 'QEMU failed' guest true
	[ ! -e "$PROJECT/out/logs/test.fault" ]
}

# crash TIMES MESSAGE...: in that many boots, the guest logs these and dies.
crash()
{
	# shellcheck disable=SC2016
	ACCEL=tcg guest bash -c 'echo ran | tee -a /run/job/runs
		[ "$(wc -l </run/job/runs)" -le "$0" ] || exit 0
		for line; do echo "<2>$line" >/dev/kmsg; done
		echo b >/proc/sysrq-trigger' "$@"
}

@test "a trap on the emulator's stale breakpoint repeats the run" {
	run crash 1 'Oops: int3'
	[ "$status" -eq 0 ]
	[[ $output == *ran*'# starting again'*ran ]]
}

@test "a trap fails if it comes every time, or after another fault" {
	refused 'reported: Oops: int3' crash 3 'Oops: int3'
	refused 'reported: WARNING: planted' crash 1 'WARNING: planted' 'Oops: int3'
}

@test "a repeated run forgets its passes, but not its failures" {
	run summary 'ok 1 a' 'not ok 2 b' '# starting again' '# program p' \
		'ok 1 a' 'ok 2 b' '# exit 0 after 1'
	[[ $output == *'2 passed, 1 failed' ]]
}

@test "a failure of bats is shown with the lines that follow it" {
	mkdir -p "$BATS_TEST_TMPDIR/tests/tooling"
	cp -r "$PROJECT"/{kernels,scripts,patches} "$BATS_TEST_TMPDIR"
	printf '@test %s { run echo "%s said"; %s; }\n' bad bad false good good true \
		>"$BATS_TEST_TMPDIR/tests/tooling/a.bats"
	run -1 "$BATS_TEST_TMPDIR/scripts/test-tooling"
	[[ $output == *'not ok 1 bad'*'# bad said'*'1 passed, 1 failed' ]]
}

@test "no case inherits another's device, and a real failure still shows" {
	# shellcheck disable=SC2016
	litter=$(bash -c '. "$0/../../scripts/lib/start.sh"; . "$0/../../scripts/lib/guest/programs.sh"
			  start; program "$0/leaves_device.c"' "$BATS_TEST_DIRNAME")
	run guest scripts/in-guest/cases "$litter"
	[ "$status" -ne 0 ]
	[ "$(grep -c '^ok ' <<<"$output")" -eq 4 ]
	[ "$(grep '^not ok ' <<<"$output")" = 'not ok 1 litter.failing.first' ]
}

@test "a guest that dies has no verdict" {
	refused 'without a verdict' guest bash -c 'echo b >/proc/sysrq-trigger'
}

@test "a hang fails" {
	GUEST_TIMEOUT=2 refused 'the guest hung' guest sleep 600
}

@test "a failure, a skip, a crash and an empty run are no pass" {
	summary 'ok 1 a' '# exit 0 after 1'
	for lines in 'not ok 2 b|1' 'ok 2 b # SKIP why|0' '|139'; do
		run summary 'ok 1 a' "${lines%|*}" "# exit ${lines#*|} after 1"
		[ "$status" -eq 1 ]
		[[ $output == *'1 passed, 1 failed' ]]
	done
	run summary '# exit 0 after 1'
	[ "$status" -eq 1 ]
}
