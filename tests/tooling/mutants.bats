#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make mutants claims no more than it has seen. A stand-in runs the selftest.

load toy

setup()
{
	toy_setup
	cp -r "$BATS_TEST_DIRNAME/../../models" .
	mkdir -p tests/mutants
	toy_patch $'int f(void)\n{\n\treturn 1; /* one */\n}' code
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/bash' 'grep -q "return 1" "$(scripts/kernel "$1")/bzImage" && exit' \
	       'echo not ok 1 f; exit 1' >scripts/test
}

# mutant NAME LINE...
mutant()
{
	printf '%s\n' 'series = backpressure' 'file = source' 'function = f' "${@:2}" \
	       >"tests/mutants/$1.mutant"
}

@test "a mutant that only a model stands for is not counted as caught" {
	mutant a 'edit = s/1;/2;/' 'test = t'
	mutant b 'edit = s/1;/2;/' 'model = no-recheck'
	run make mutants
	[ "$status" -eq 0 ]
	[[ $output == *'a is caught'*'b is modelled'*'1 caught, 1 only modelled'* ]]
}

@test "a mutant that its test passes fails the run" {
	mutant a 'edit = s/1;/1 + 0;/' 'test = t'
	run make mutants
	[ "$status" -ne 0 ]
	[[ $output == *'a is not caught'* ]]
}

@test "a model without a fault, an edit without effect and a typo are refused" {
	mutant a 'edit = s/1;/2;/' 'model = stop-check'
	refused "'stop-check', which has no fault" make mutants
	mutant a 'edit = s/one/one /' 'model = no-recheck'
	refused 'changes no code' make mutants
	mutant a 'edit = s/1;/2;/' 'tests = t'
	refused "unknown key 'tests'" make mutants
	sed -i 's/^tests/test/; s/backpressure/backpresure/' tests/mutants/a.mutant
	refused "unknown series 'backpresure'" make mutants
}
