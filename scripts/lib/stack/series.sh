# SPDX-License-Identifier: GPL-2.0
# Which patches make up a series, and in what order. Paths are relative to
# $QUEUE.
. "${BASH_SOURCE%/*}/kernels.sh"

# has_role NAME ROLE: in the stack of $BASE.
has_role()
{
	among "$1" "${VALUES[base/$BASE/$2]}"
}

# provided NAME: whether the base has its own version of it.
provided()
{
	has_role "$1" upstream
}

# refuse_series CAUSE
refuse_series()
{
	local name choices='' bases=''

	for name in $KERNEL_SERIES; do
		provided "$name" || ! has_role "$name" series || choices+="$name "
	done
	for name in $BASES; do
		! among "$SERIES" "${VALUES[base/$name/series]}" ||
			among "$SERIES" "${VALUES[base/$name/upstream]}" || bases+=" or BASE=$name"
	done
	die "$1" "${bases:+Add ${bases# or }. }For Linux $BASE, choose one of: ${choices}all"
}

# stand_in NAME: the series that replaces it on this base, or else itself.
stand_in()
{
	local name other

	while read -r name other; do
		[ "$name" != "$1" ] || { echo "$other"; return; }
	done <<<"${VALUES[base/$BASE/replaces]}"
	echo "$1"
}

# home_base NAME: the base whose line numbers its patches have. That is the one which
# $BASE follows, or else the oldest that lists it.
home_base()
{
	local base

	[[ -z $BASE_HOME || ${FOLDER[$1]} == kernels/* ]] || for base in $BASE_HOME $BASES; do
		! among "$1" "${VALUES[base/$base/series]}" || { echo "$base"; return; }
	done
	echo "$BASE"
}

# copied NAME: whether its patches are written for another base than this.
copied()
{
	[ "$(home_base "$1")" != "$BASE" ]
}

# check_series [any-folder]
# shellcheck disable=SC2120
check_series()
{
	# shellcheck disable=SC2086 # names
	[[ $# -gt 0 && -n ${FOLDER[$SERIES]:-} ]] || choose SERIES $KERNEL_SERIES all
	[ "$SERIES" = all ] || has_role "$SERIES" series ||
		refuse_series "the series $SERIES is not available for Linux $BASE"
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

# copy_of NAME PATCH: where $BASE keeps its copy of that patch, if it needs one. The
# form for a module is kept by the oldest kernel that uses it.
copy_of()
{
	local base folder=${VALUES[base/$BASE/folder]}

	for base in $BASES; do
		among "$1" "${VALUES[base/$base/module]}" || continue
		[ "$base" != "$BASE" ] || folder=kernels/module
		break
	done
	old_place "$folder/$1/${2##*/}"
}

# inherited NAME PATCH: what $BASE takes for that patch if it has no copy.
inherited()
{
	local form=kernels/module/$1/${2##*/}

	if has_role "$1" module && [[ -f $QUEUE/$form && $form != "$(copy_of "$@")" ]]; then
		echo "$form"
	else
		echo "$2"
	fi
}

# original_of PATCH: what it is a copy of, or itself.
original_of()
{
	if [[ $1 != patches/* && $1 =~ ^[^/]+/[^/]+/([^/]+)/[^/]+$ ]]; then
		echo "${FOLDER[${BASH_REMATCH[1]}]:-patches/${BASH_REMATCH[1]}}/${1##*/}"
	else
		echo "$1"
	fi
}

# series_patches NAME...: their own patches as they are for $BASE.
series_patches()
{
	local name list patch copy

	for name; do
		list=$(original_patches "$name") || exit
		while IFS= read -r patch; do
			copy=$(copy_of "$name" "$patch")
			if [ -f "$QUEUE/$copy" ]; then echo "$copy"; else inherited "$name" "$patch"; fi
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
		for other in ${VALUES[base/$BASE/series]}; do
			! among "$other" "$KERNEL_SERIES" || series_stack "$(stand_in "$other")" || exit
		done
	else
		for other in ${VALUES[$name/needs]}; do
			has_role "$other" series ||
				die "$name needs $other, which Linux $BASE does not list" \
				    "Add it to kernels/$BASE/stack."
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
	for name in ${VALUES[base/$BASE/always]} $stack; do
		provided "$name" || echo "$name"
		[ "$name" != "$1" ] || break
	done | awk '!seen[$0]++'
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

# The fixes that $BASE has, and an earlier release of it may lack.
early_fixes()
{
	local patch

	for patch in ${VALUES[base/$BASE/early-fix]}; do
		[ -f "$QUEUE/$patch" ] || die "there is no $patch" "Correct its line in kernels/$BASE/stack."
		echo "$patch"
	done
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
