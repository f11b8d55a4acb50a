#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The benchmark's statistics, its order of measurement and its bad input. A
# stand-in takes the place of the guest.

setup_file()
{
	"$BATS_TEST_DIRNAME/../../scripts/packages" bench
}

setup()
{
	load toy
	toy_setup
	mkdir -p bench/scenarios one two
	echo 1 >one/bzImage
	echo 2 >two/bzImage
	cat >bench/scenarios/toy <<-'END'
		TITLE=Toy
		DEFAULT_KERNELS='./one ./two'
		CASES=(a b)
		VARIANTS='off on'
		REFERENCES=one/off
		CHARTS=('rate things')
	END
	cat >scripts/guest <<-'END'
		#!/bin/bash
		mkdir -p out/logs
		echo "$3" >>boots
		if [ "$(wc -l <boots)" -le "${BAD_BOOTS:-0}" ]; then
			echo 'APIC timer disabled due to verification failure'
		fi >"out/logs/$3.console"
		echo '@ tcg'
		while read -r _ case variant && [ -n "$case" ]; do
			echo "$case ${2##*/}/$variant" >>asked
			case ${2##*/}/$variant/${FAULT:-} in
			one/on/*) printf 'no flag\n@ 77\n' ;;
			two/on/fails) printf 'rate 9\nit broke\n@ 1\n' ;;
			two/on/silent) echo '@ 0' ;;
			two/on/dies) exit 1 ;;
			*) printf 'rate %d\r\n@ 0\r\n' "$(<"$2/bzImage")" ;;
			esac
		done
		[ "${FAULT:-}" != warns ]
	END
	printf '#!/bin/sh\n' >scripts/packages
}

# rows KERNEL VALUE...: one for each round.
rows()
{
	local value round=0

	for value in "${@:2}"; do
		echo "toy,a,$1,on,$((++round)),tcg,rate,$value"
	done
}

# table [HEADER-LINE]: the report on standard input's rows, with single spaces.
table()
{
	printf '%s\n' '# title: Toy' '# references: ref/on' '# chart: rate things' \
	       "${1:-}" | cat - /dev/fd/4 >toy.csv
	scripts/bench-report toy.csv | tr -s ' '
} 4<&0

@test "the interval is that of the sign test" {
	# shellcheck disable=SC2046
	for expected in '5 3 [1, 5]' '8 4.5 [1, 8]' '9 5 [2, 8]' '20 10.5 [6, 15]' \
			'100 50.5 [40, 61]'; do
		rows new $(seq "${expected%% *}" | shuf) | table |
			grep -xF " a new/on $expected"
	done
}

@test "ratios are paired by round" {
	# The ratio of the medians would be 1.5.
	{ rows ref 10 20 40 7; rows new 30 10 40; } | table |
		grep -xF ' a new/on 3 30 [10, 40] 1.00 [0.50, 3.00]'
}

@test "instruction counts are compared by their difference" {
	{ rows ref 3000.2; rows new 3008.6; } | table '# compare: difference' |
		grep -xF ' a new/on 1 3008.6 +8.4'
}

@test "there is no ratio to zero" {
	{ rows ref 0 5; rows new 4 6; } | table | grep -xF ' a new/on 2 5 [4, 6]'
}

@test "a setting is beaten only on both metrics, and in every round" {
	both() { rows "$1" "$2" "$2"; rows "$1" "${@:3}" | sed s/,rate,/,gain,/; }
	{ both ref 5 100 100; both better 4 101 102; both slower 3 99 99
	  both unsure 4 99 120; } | table '# against: gain' >report
	grep -xF ' a ref/on better/on' report
	grep -xF ' a better/on none' report
	[ "$(grep -c '>on<' toy-rate.svg)" -eq 4 ]
}

@test "a title stays text in the chart" {
	rows new 1 2 | table "# title: it's \`touch ran\`'; system 'touch ran"
	grep -F "it's \`touch ran\`" toy-rate.svg
	[ ! -e ran ]
}

@test "a damaged file gives no report" {
	refused "cannot read" scripts/bench-report none.csv
	: >toy.csv
	refused "no measurement" scripts/bench-report toy.csv
	rows new 1 nan >toy.csv
	refused "line 2 is not" scripts/bench-report toy.csv
	{ rows new 1; rows new 2; } >toy.csv
	refused "line 2 repeats" scripts/bench-report toy.csv
	[ ! -e toy.txt ]
}

@test "bad settings are refused before anything is built" {
	refused "unknown BENCH" make bench BENCH=none
	refused "toy has the cases a b" make bench CASE='c*'
	refused "nothing matches" make bench VARIANT=auto
	refused "cannot use ROUNDS" make bench ROUNDS=0
	refused "cannot use DURATION" make bench DURATION=1s
	refused "unknown KERNELS" make bench KERNELS='stock none'
	refused "no bzImage" make bench KERNELS=./none
	refused "twice" make bench KERNELS='stock stock'
	refused "cannot use the label" make bench KERNELS='a,b=stock'
	refused "cannot use the label" make bench KERNELS='running=stock'
	CACHE_DIR=/run/none refused "outside /run" make bench KERNELS=running
	refused "cannot write" make bench RESULTS=series/x
	[ ! -e "$CACHE_DIR/bases" ]
	[ ! -e asked ]
}

@test "rounds alternate, and what a kernel lacks is no figure" {
	make bench ROUNDS=2 CASE=a
	[ "$(xargs <asked)" = "a one/off a one/on a two/off a two/on a two/on a two/off a one/off" ]
	grep -x 'Not measured: one/on: no flag' out/bench/toy.txt
	[ "$(grep -c ^toy, out/bench/toy.csv)" -eq 6 ]
	grep -E 'two/on +2 +2 +\[2, 2\] +2.00' out/bench/toy.txt
}

@test "VARIANT and OMIT can name a kernel, and one that is left out is not booted" {
	make bench ROUNDS=1 CASE=a VARIANT='two/o*'
	[ "$(xargs <asked)" = "a two/off a two/on" ]
	[ "$(<boots)" = bench-toy-two ]
	make bench ROUNDS=1 CASE=a VARIANT=off RESUME=1
	[ "$(xargs <asked)" = "a two/off a two/on a one/off" ]
	refused "toy has the kernels one two" make bench VARIANT=three/on
	rm asked
	echo "OMIT='*/on'" >>bench/scenarios/toy
	make bench ROUNDS=1 CASE=a
	[ "$(xargs <asked)" = "a one/off a two/off" ]
}

@test "a scenario gets its config, and refuses a kernel without its options" {
	cat >>bench/scenarios/toy <<-'END'
		KERNEL_CONFIG=host
		KERNEL_OPTIONS=BRIDGE
		prepare() { echo "$CONFIG" >config-used; }
	END
	echo CONFIG_BRIDGE=y >one/config
	refused "needs CONFIG_BRIDGE, which the kernel 'two' lacks" make bench
	[ ! -e boots ]
	cp one/config two
	make bench ROUNDS=1
	[ "$(<config-used)" = host ]
}

@test "a run can be resumed, but not with another kernel" {
	make bench ROUNDS=1 VARIANT=off
	make bench ROUNDS=7 VARIANT=off RESUME=1
	[ "$(wc -l <asked)" -eq 28 ]
	[ "$(grep -c ^toy, out/bench/toy.csv)" -eq 28 ]
	echo 3 >two/bzImage
	refused "cannot resume" make bench ROUNDS=8 RESUME=1
}

@test "a failed measurement or guest fails the run" {
	FAULT=fails refused "it broke" make bench
	[ "$(grep -c ^toy, out/bench/toy.csv)" -eq 0 ]
	FAULT=silent refused "gave no figure" make bench
	FAULT=dies refused "gave no answer" make bench
	FAULT=warns refused "did not end cleanly" make bench
}

@test "a guest without its timer boots again" {
	BAD_BOOTS=2 make bench ROUNDS=1
	[ "$(xargs <boots)" = "bench-toy-one bench-toy-one bench-toy-one bench-toy-two" ]
	BAD_BOOTS=99 refused "too busy" make bench
}
