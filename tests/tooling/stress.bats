#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The stress run's settings, and how it sorts KCSAN's reports.

setup()
{
	load toy
	toy_setup
}

@test "a bad setting is refused before anything is fetched" {
	for setting in DURATION=0 DURATION=1m SEED=-1 SEED=4294967296 QUEUES=0 \
		       QUEUES=257 RING=0 RING=100001 RING=99999999999999999999 \
		       'RING=1+1'; do
		run env "$setting" scripts/stress
		[ "$status" -eq 2 ]
		[[ $output == "error: cannot use ${setting%%=*}='${setting#*=}'"* ]]
	done
	[ ! -e "$CACHE_DIR/bases" ]
}

@test "a leading zero is not octal" {
	run bash -c '. scripts/lib/guest/stress.sh
		     RING=0089; number RING 1 100 5; echo "$RING"'
	[ "$output" = 89 ]
}

@test "an unknown commit is refused" {
	run scripts/stress nonesuch
	[ "$status" -eq 2 ]
	[[ $output == *"has no commit 'nonesuch'"* ]]
}

@test "leaks refuses a config without kmemleak" {
	CONFIG=plain run scripts/leaks
	[ "$status" -eq 2 ]
	[[ $output == *"has no kmemleak"* ]]
}

@test "a race counts in a changed function and where that was inlined" {
	printf '%s\n' 'changed inlined' 'calls host inlined' 'calls outer host' \
		>functions
	printf '0 t %s\n' host.isra.0 outer >symbols
	printf '[1.0] BUG: KCSAN: data-race in %s\r\n' 'other / host.isra.0' \
		'outer / other' 'outer / other' >console
	export BATS_TEST_DIRNAME
	# shellcheck disable=SC2016
	run bash -c '. "$BATS_TEST_DIRNAME/../stress/kcsan.sh"
		     our_symbols functions symbols >ours; judge_races ours console'
	[ "${lines[0]}" = "not ok data-race in other / host.isra.0 (1 reports)" ]
	[ "${lines[1]}" = "# in the base: data-race in outer / other (2 reports)" ]
	[ "${#lines[@]}" -eq 2 ]
}
