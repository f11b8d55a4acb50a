# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2034
# The scenarios of "make bench". docs/benchmarks.md says what one sets.
. "${BASH_SOURCE%/*}/kernels.sh"

scenario_load()
{
	DEFAULT_KERNELS="stock $(peers | xargs) $MAIN_SERIES all"
	VARIANTS='off on auto'
	OMIT=
	REFERENCES='7.3/on stock/off'
	CLOCK=wall
	KERNEL_CONFIG=plain
	KERNEL_OPTIONS=
	COMPARE=
	AGAINST=
	TOOLS=
	PACKAGES=
	CHARTS=()
	# shellcheck disable=SC2317
	rounds() { if [ "$CLOCK" = icount ]; then echo 1; else echo 3; fi; }
	# shellcheck disable=SC2317
	prepare() { :; }
	# shellcheck source=/dev/null
	. "$ROOT/bench/scenarios/$1"
	choose CLOCK wall icount
	# With the flag, that would be the peer a second time.
	! provided "$MAIN_SERIES" || OMIT+=' stock/on'
}

# words_matching PATTERNS WORD...: those that one of the shell patterns matches.
words_matching()
{
	local patterns pattern word

	read -ra patterns <<<"${1:-*}"
	for word in "${@:2}"; do
		for pattern in "${patterns[@]}"; do
			# shellcheck disable=SC2053 # a pattern
			[[ $word != $pattern ]] || { echo "$word"; break; }
		done
	done
}

# Keep what CASE and VARIANT ask for.
scenario_narrow()
{
	local variants patterns

	read -ra variants <<<"$VARIANTS"
	read -ra patterns <<<"${VARIANT:-}"
	mapfile -t CASES < <(words_matching "${CASE:-}" "${CASES[@]}")
	VARIANTS=$(words_matching "${patterns[*]#*/}" "${variants[@]}")
	[ -z "${KERNELS:-}${VARIANT:-}" ] || OMIT=
}

# Print each KERNEL/VARIANT to measure.
scenario_columns()
{
	local label variant column found=

	for label in "${LABELS[@]}"; do
		for variant in $VARIANTS; do
			column=$label/$variant
			[[ -n $(words_matching "${VARIANT:-}" "$variant" "$column") &&
			   -z $(words_matching "${OMIT:-none}" "$column") ]] || continue
			found=1
			echo "$column"
		done
	done
	[ -n "$found" ] ||
		die "nothing matches VARIANT='${VARIANT:-*}'" \
		    "$NAME has the kernels ${LABELS[*]}; KERNELS gives it others."
}

# The scenarios of BENCH in which CASE and VARIANT leave something to measure.
scenarios_chosen()
{
	local all names name found='' offers=()

	mapfile -t all < <(stems "$ROOT/bench/scenarios" '')
	read -ra names <<<"${BENCH:-}"
	[ ${#names[@]} -gt 0 ] || names=("${all[@]}")
	for name in "${names[@]}"; do
		BENCH=$name choose BENCH "${all[@]}"
		scenario_load "$name"
		offers+=("$name has the cases ${CASES[*]}; and the variants $VARIANTS")
		scenario_narrow
		[[ ${#CASES[@]} -eq 0 || -z $VARIANTS ]] || found+=$name$'\n'
	done
	[ -n "$found" ] ||
		die "nothing matches CASE='${CASE:-*}' VARIANT='${VARIANT:-*}'" \
		    "${offers[@]}"
	printf %s "$found"
}

provide()
{
	printf '%s=%q\n' "$1" "$2"
}

# Build what the scenario needs, once for all kernels. Print its settings.
scenario_prepare()
{
	local tool path lists

	read -ra lists <<<"$PACKAGES"
	on_this_machine || "$ROOT/scripts/packages" build bench "${lists[@]}"
	for tool in $TOOLS; do
		path=$(program "$ROOT/bench/$tool.c")
		printf '%s() { %q "$@"; }\n' "$tool" "$path"
	done
	provide DURATION "$DURATION"
	provide CLOCK "$CLOCK"
	prepare
}
