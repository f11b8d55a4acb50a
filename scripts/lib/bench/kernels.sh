# SPDX-License-Identifier: GPL-2.0
# The kernels that "make bench" compares. Each has a label in LABELS.
. "${BASH_SOURCE%/*}/../guest/stress.sh"

declare -gA KERNEL_SPEC KERNEL_DIR

on_this_machine()
{
	[ "${LABELS[0]}" = running ]
}

# The bases that have backpressure of their own.
peers()
{
	bases_with upstream
}

# kernels_parse WORDS: each is a name or a folder, perhaps after "LABEL=".
kernels_parse()
{
	local words word label spec names

	read -ra names <<<"stock $(peers | xargs) $KERNEL_SERIES all"
	read -ra words <<<"$1"
	[ ${#words[@]} -gt 0 ] || die "KERNELS names no kernel" "Leave it unset."
	LABELS=()
	for word in "${words[@]}"; do
		spec=${word#*=}
		label=${word%%=*}
		[[ $word == *=* ]] || label=$(basename -- "$word")
		if [[ $spec == */* ]]; then
			[ -f "$spec/$(arch_field image)" ] ||
				die "KERNELS: there is no $(arch_field image) in '$spec'" \
				    "Give a folder that scripts/kernel printed."
		elif [ "$word" != running ]; then
			KERNELS=${spec%+long} choose KERNELS "${names[@]}"
		fi
		[[ $label =~ ^[A-Za-z0-9_.+-]+$ && ($label != running || $word = running) ]] ||
			die "KERNELS: cannot use the label '$label'" \
			    "Write LABEL=KERNEL, with a label of letters, digits and _.+-"
		[[ " ${LABELS[*]} " != *" $label "* ]] ||
			die "KERNELS names $label twice" \
			    "To compare a kernel with itself, write '$label again=$spec'."
		LABELS+=("$label")
		KERNEL_SPEC[$label]=$spec
	done

	[[ " ${LABELS[*]} " == *" running "* ]] || return 0
	[ ${#LABELS[@]} -eq 1 ] ||
		die "the running kernel cannot be compared with a guest" \
		    "Give KERNELS=running alone."
	[[ $ROOT != /run/* && $CACHE_DIR != /run/* ]] ||
		die "a scenario gets an empty /run, which would hide its programs" \
		    "Keep the project and CACHE_DIR outside /run."
	[ "$(id -u)" -eq 0 ] ||
		die "KERNELS=running needs root, to make namespaces and devices in them" \
		    "Run it with sudo."
}

# kernel_folder SPEC: build it if need be.
kernel_folder()
(
	name=${1%+long}

	if [[ $1 == */* ]]; then
		realpath -- "$1"
		return
	elif [ "$name" = stock ]; then
		commit=$("$ROOT/scripts/tree" --base)
	elif among "$name" "$(peers)"; then
		switch_base "$name"
		export SERIES=all
		commit=$("$ROOT/scripts/tree" --base)
	else
		commit=$(SERIES=$(stand_in "$name") "$ROOT/scripts/tree")
	fi
	[ "$name" = "$1" ] || commit=$(allow_long_rings "$commit")
	"$ROOT/scripts/kernel" "$commit"
)

# kernel_check LABEL: fail unless it was built with $KERNEL_OPTIONS.
# shellcheck disable=SC2153 # scripts/bench sets NAME
kernel_check()
{
	local option

	for option in $KERNEL_OPTIONS; do
		grep -qsx "CONFIG_$option=[ym]" "${KERNEL_DIR[$1]}/config" ||
			die "$NAME needs CONFIG_$option, which the kernel '$1' lacks" \
			    "Build that kernel with CONFIG=$KERNEL_CONFIG."
	done
}

kernels_build()
{
	local label

	! on_this_machine || return 0
	for label in "${LABELS[@]}"; do
		KERNEL_DIR[$label]=$(kernel_folder "${KERNEL_SPEC[$label]}")
		kernel_check "$label"
	done
}

kernel_description()
{
	local dir=${KERNEL_DIR[$1]:-}

	if on_this_machine; then
		uname -sr
	else
		echo "Linux $(sed -n 's/^# Linux.* \(.*\) Kernel Configuration/\1/p' \
			"$dir/config" 2>/dev/null), image $(digest <"$dir/$(arch_field image)")"
	fi
}
