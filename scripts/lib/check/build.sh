# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2153 # check.sh describes COMMIT
# Checks that compile the touched objects with W=1. Such a check calls
# check_build, after setting any of these:
. "${BASH_SOURCE%/*}/../guest/kbuild.sh"

BUILD_OPTIONS=()	# config lines that override those of $CONFIG
BUILD_MAKE=(HOSTCC="ccache gcc") # arguments to make that shape the build folder
BUILD_EXTRA=()		# arguments to make that do not
BUILD_WITH=()		# sources to build even if untouched
BUILD_WITHOUT=()	# sources that this config does not build
BUILD_TOOLS=()		# programs beside gcc whose version decides the result

BUILD_PATHS=('*.[ch]' ':!tools' ':!scripts' ':!samples' ':!Documentation')

touches_kernel_code()
{
	touches "${BUILD_PATHS[@]}"
}

# inspect OBJECT...: a check may print errors that only a link would show.
inspect()
{
	true
}

# A check may filter the findings.
relevant()
{
	cat
}

# The touched sources and, if a header is touched, its users.
build_sources()
{
	{
		touched "${BUILD_PATHS[@]}" | matching '\.c$'
		[ -z "$(touched "${BUILD_PATHS[@]}" | matching '\.h$')" ] ||
			entries "$ROOT/scripts/checks/header-users.list"
		printf '%s\n' "${BUILD_WITH[@]}"
	} | sort -u | matching -vxFf <(printf '%s\n' '' "${BUILD_WITHOUT[@]}")
}

build_options()
{
	{
		config_lines "$CONFIG"
		entries "$ROOT/scripts/checks/options.list" | matching -wFf <(build_sources) | xargs -n1
		printf '%s\n' "${BUILD_OPTIONS[@]}"
	} | last_options
}

# compile COMMIT OBJECT...: print all that the tools say.
compile()
(
	local commit=$1 options header
	shift

	options=$(build_options)
	checkout check "$commit"
	OBJ=$WORK/obj-$(digest <<<"$options ${BUILD_MAKE[*]}")
	need_space 100
	kconfigure "$options" "${BUILD_MAKE[@]}" >&2
	cd "$OBJ" || exit
	# make is silent about an object that is up to date. ccache is not.
	rm -f -- "$@"
	# objtool takes longer to build than these objects. The guest kernel has it.
	kmake "${BUILD_MAKE[@]}" "${BUILD_EXTRA[@]}" CONFIG_OBJTOOL= W=1 -k \
	      --output-sync=target "$@" 2>&1 || exit
	inspect "$@"

	[ "$commit" = "$COMMIT" ] || exit 0
	for header in $(touched "${BUILD_PATHS[@]}" | matching '\.h$'); do
		printf '%s\n' "$@" | sed -E 's,[^/]+$,.&.cmd,' |
			xargs grep -lF "/$header " >/dev/null ||
			echo "$header: error: no object includes it; add a user" \
			     "to scripts/checks/header-users.list"
	done
)

# Make the paths in a tool's output relative to the kernel tree.
relative_paths()
{
	sed -E "s,(^|[ '])($BASE_DIR/work/check[^/]*/src/|(\.\./)+src/|\./),\1,g"
}

build_findings()
{
	local commit=$1 objects=() source tool memo status=0

	for source in $(build_sources); do
		! exists "$commit" "$source" || objects+=("${source%.c}.o")
	done
	[ ${#objects[@]} -gt 0 ] || return 0

	memo=$BASE_DIR/checks/build-$({
		base_git rev-parse "$commit^{tree}"
		echo "${objects[*]} ${BUILD_MAKE[*]} ${BUILD_EXTRA[*]}"
		[ "$commit" != "$COMMIT" ] || touched "${BUILD_PATHS[@]}" | matching '\.h$'
		build_options
		for tool in "${CROSS}gcc" "${BUILD_TOOLS[@]}"; do "$tool" --version; done
		declare -f compile inspect kmake kconfigure
	} | digest)
	if [ ! -e "$memo" ]; then
		try compile "$commit" "${objects[@]}" >"$SCRATCH/output"
		if [ "$status" -ne 0 ]; then
			relative_paths <"$SCRATCH/output" >&2
			say "make failed on ${objects[*]}"
			return 1
		fi
		! grep -a 'C=. specified, but' "$SCRATCH/output" >&2 ||
			die "the kernel's make refused sparse and checked nothing"
		mkdir -p "${memo%/*}"
		mv "$SCRATCH/output" "$memo"
	fi
	relative_paths <"$memo" >&2
	# kernel-doc, which W=1 runs, starts its lines otherwise.
	relative_paths <"$memo" | matching -E '(: |^)(warning|error): ' | relevant
}

check_build()
{
	need "${CROSS}gcc" "${BUILD_TOOLS[@]}" ccache make
	new_findings build_findings
}
