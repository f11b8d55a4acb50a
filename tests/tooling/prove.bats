#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# "make prove" must not pass on a model that is wrong or was not searched.
# These use the real tools, and so the user's cache.

bats_require_minimum_version 1.5.0

setup()
{
	mkdir "$BATS_TEST_TMPDIR/a project"
	cd "$BATS_TEST_TMPDIR/a project" || return
	cp -r "$BATS_TEST_DIRNAME"/../../{kernels,scripts,models,patches} .
	unset BASE SERIES CONFIG
}

# fails CASE VERDICT
fails()
{
	run -1 scripts/prove "$1"
	[[ $output == *"not ok $1: $2"* ]]
	[ "${lines[-1]}" = '0 passed, 1 failed' ]
}

@test "only the named cases run, once each" {
	run -0 scripts/prove no-recheck stop-check no-recheck
	[ "${lines[-1]}" = '2 passed, 0 failed' ]
	[ -s out/prove/no-recheck/system.pml.trail ]
}

@test "an unknown case is an error" {
	run -1 scripts/prove stop-check '*'
	[ "${lines[0]}" = "error: unknown case '*'" ]
}

@test "a search that is cut short by depth fails" {
	sed -i 's/^SPIN_DEPTH=.*/SPIN_DEPTH=50/' scripts/lib/check/spin.sh
	fails unconsume 'the search is incomplete'
}

@test "a search that is cut short by memory fails" {
	sed -i 's/^SPIN_MEGABYTES=.*/SPIN_MEGABYTES=85/' scripts/lib/check/spin.sh
	fails senders 'the search is incomplete'
}

@test "a model that does not parse fails" {
	echo 'od' >>models/tun.pml
	fails unconsume 'the search did not run'
}

@test "a scenario with a stall fails" {
	sed -i 's/^unconsume.*/& NO_RECHECK/' models/scenarios
	fails unconsume 'expected no counter-example, found stalled'
}

@test "a fault must break the property that it names" {
	sed -i '/^no-recheck/s/stalled/dropped/' models/faults
	fails no-recheck 'expected dropped, found stalled'
}

@test "a fault that changes nothing fails" {
	echo 'harmless unconsume stalled' >>models/faults
	fails harmless 'expected stalled, found no counter-example'
}

@test "a litmus test with too weak a barrier fails" {
	sed -i 's/smp_mb();/smp_wmb();/' models/litmus/stop-check.litmus
	fails stop-check 'expected Never, found Sometimes'
}

@test "a litmus test that deadlocks fails" {
	sed -i 's/.*spin_lock(consumer_lock);/&&/' models/litmus/stop-check.litmus
	fails stop-check 'expected Never, found no execution'
}
