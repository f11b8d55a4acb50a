# SPDX-License-Identifier: GPL-2.0
# Which patches make up a series, and in what order. Paths are relative to
# $QUEUE. A file of the same name in backports/BASE/SERIES/ stands in for a patch
# on that base.
. "${BASH_SOURCE%/*}/../core/base.sh"
. "${BASH_SOURCE%/*}/manifest.sh"

# provided NAME: whether the base has its own version of it.
provided()
{
	among "$1" "$BASE_PROVIDES"
}

# supported NAME: whether the base takes it. By default it takes any.
supported()
{
	[ "${VALUES[$1/base]:-$BASE}" = "$BASE" ] || return
	[ -z "$BASE_SUPPORTS" ] ||
		among "$1" "$BASE_SUPPORTS $BASE_PROVIDES $BASE_PREREQUISITES all"
}

# refuse_series CAUSE
refuse_series()
{
	local name names=

	[ -z "${VALUES[$SERIES/base]:-}" ] || die "$1" "Add BASE=${VALUES[$SERIES/base]}."
	for name in $KERNEL_SERIES; do
		provided "$name" || ! supported "$name" || names+="$name "
	done
	die "$1" "Choose another BASE, or one of: ${names}all"
}

# stand_in NAME: the series that replaces it on this base, or else itself.
stand_in()
{
	local name

	for name in $KERNEL_SERIES; do
		! among "$1" "${VALUES[$name/replaces]}" || ! supported "$name" ||
			{ echo "$name"; return; }
	done
	echo "$1"
}

# copied NAME: whether its patches are written for another base than this.
copied()
{
	[[ -n $BASE_HOME && -z ${VALUES[$1/base]:-} ]] && ! among "$1" "$BASE_PREREQUISITES"
}

# check_series [any-folder]
# shellcheck disable=SC2120
check_series()
{
	local name

	for name in $BASE_PREREQUISITES $BASE_PROVIDES $BASE_SUPPORTS; do
		[ -n "${FOLDER[$name]:-}" ] ||
			die "scripts/bases/$BASE.base names the unknown series '$name'" \
			    "Correct the name, or restore its folder."
	done
	# shellcheck disable=SC2086 # names
	[[ $# -gt 0 && -n ${FOLDER[$SERIES]:-} ]] || choose SERIES $KERNEL_SERIES all
	supported "$SERIES" || refuse_series "the series $SERIES is not available for Linux $BASE"
}

# series_file NAME FILE: where its "series" or "cover-letter.txt" is.
series_file()
{
	if [ "$1" = "$MAIN_SERIES" ]; then echo "$2"; else echo "${FOLDER[$1]}/$2"; fi
}

# original_patches NAME: its own patches.
original_patches()
{
	local dir=${FOLDER[$1]} list lines line name file
	local -A seen=()

	list=$(series_file "$1" series)
	[ -f "$QUEUE/$list" ] ||
		die "$list is missing" "Restore it: it names the patches in $dir/."
	lines=$(entries "$QUEUE/$list") || exit
	while IFS= read -r line && [ -n "$line" ]; do
		name=${line%%[[:space:]]*}
		[[ ${line#"$name"} =~ ^([[:space:]]+-p[[:space:]]*1)?$ ]] ||
			die "$list: cannot use the line '$line'" \
			    "Write one file name a line; -p1 is the only option."
		name=${name#./}
		[ -f "$QUEUE/$dir/$name" ] ||
			die "$list names $name, which is missing from $dir/" \
			    "Restore the file, or remove its line."
		[ -z "${seen[$name]:-}" ] ||
			die "$list names $name twice" "Remove one of the lines."
		seen[$name]=1
		printf '%s\n' "$dir/$name"
	done <<<"$lines"

	for file in "$QUEUE/$dir"/*.patch; do
		[ -n "${seen[${file##*/}]:-}" ] ||
			die "$dir/${file##*/} is not listed in $list" \
			    "Add it there, or move it out of $dir/."
	done
	[ ${#seen[@]} -gt 0 ] || die "$list names no patch" "List at least one."
}

# copy_of NAME PATCH: where $BASE has its copy of that patch, if it needs one.
copy_of()
{
	echo "backports/$BASE/$1/${2##*/}"
}

# series_patches NAME...: their own patches as they are for $BASE.
series_patches()
{
	local name list patch copy

	for name; do
		list=$(original_patches "$name") || exit
		while IFS= read -r patch; do
			copy=$(copy_of "$name" "$patch")
			[ ! -f "$QUEUE/$copy" ] || patch=$copy
			printf '%s\n' "$patch"
		done <<<"$list"
	done
}

# series_stack NAME: the series that it needs, bottom first, and itself. A need
# is met by its stand-in, except for that one and for what it replaces.
series_stack()
{
	local name=$1 above=${2:-} other

	! among "$name" "$above" ||
		die "the series $name needs itself" "Correct 'needs' in its manifest."
	if [ "$name" = all ]; then
		for other in $KERNEL_SERIES; do
			! supported "$other" || series_stack "$(stand_in "$other")" || exit
		done
	else
		for other in ${VALUES[$name/needs]}; do
			[ "$(stand_in "$other")" = "$(stand_in "$name")" ] || other=$(stand_in "$other")
			series_stack "$other" "$above $name" || exit
		done
		echo "$name"
	fi | awk '!seen[$0]++'
}

# applied_series NAME: what goes onto the base for it: the prerequisites, then
# its stack without what the base provides.
applied_series()
{
	local name stack

	! provided "$1" || refuse_series "Linux $BASE has its own version of the series $1"
	stack=$(series_stack "$1") || exit
	for name in $BASE_PREREQUISITES $stack; do
		provided "$name" || echo "$name"
		[ "$name" != "$1" ] || break
	done
}

# stack_patches [NAME]: the patches of those, by default for $SERIES.
# shellcheck disable=SC2120
stack_patches()
{
	local stack

	stack=$(applied_series "${1:-$SERIES}") || exit
	# shellcheck disable=SC2086 # names
	series_patches $stack
}

# patches_below NAME: the patches that the series, or prerequisite, sits on.
patches_below()
{
	local stack

	stack=$(applied_series "$1" | sed '$d') || exit
	# shellcheck disable=SC2086 # names
	series_patches $stack
}

# own_patches: what $SERIES itself adds; for "all", every series of the base.
own_patches()
{
	local name stack=$SERIES

	[ "$SERIES" != all ] || stack=$(series_stack all)
	for name in $stack; do
		provided "$name" || series_patches "$name"
	done
}

# stack_values KEY: that key's lines in each manifest of the stack of $SERIES.
stack_values()
{
	local name

	for name in $(series_stack "$SERIES"); do
		value "$name" "$1"
	done
}

# offered WORD: whether the kernel of $SERIES has that feature.
offered()
{
	among "$1" "$(stack_values offers)"
}
