# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Which patches make up a series, and in what order. Reads only the checkout.
#
# The five patches are named by ./series. Any other series is a folder of
# patches/ with a "series" file, a "cover-letter.txt" and, if it sits on other
# series, a "needs" file that names them. A file of the same name in
# backports/BASE/SERIES/ stands in for a patch on that base.

# entries FILE: the lines of a list without comments, blanks, BOM or CR.
entries()
{
	sed -E -e '1s/^\xEF\xBB\xBF//' -e 's/\r$//' -e 's/(^|[[:space:]])#.*//' \
	    -e 's/^[[:space:]]+|[[:space:]]+$//g' -- "$1" | awk NF
}

# Every kernel series. A folder with no cover letter, such as the
# prerequisites of a base, is not one.
series_names()
{
	local file

	echo backpressure
	for file in "$ROOT"/patches/*/cover-letter.txt; do
		basename -- "$(dirname -- "$file")"
	done
}

# supported NAME: whether the loaded base takes it. By default it takes any.
supported()
{
	[[ -z ${BASE_SUPPORTS:-} || " $BASE_SUPPORTS all " == *" $1 "* ]]
}

need_supported()
{
	supported "$1" ||
		die "the series $1 is not available for Linux $BASE" \
		    "Choose another BASE, or one of: $BASE_SUPPORTS all"
}

check_series()
{
	local names

	mapfile -t names < <(series_names)
	choose SERIES "${names[@]}" all
	need_supported "$SERIES"
}

# series_dir NAME: the folder of its patches, relative to the project.
series_dir()
{
	if [ "$1" = backpressure ]; then echo patches; else echo "patches/$1"; fi
}

# series_file NAME FILE: where its "series" or "cover-letter.txt" is.
series_file()
{
	if [ "$1" = backpressure ]; then echo "$2"; else echo "patches/$1/$2"; fi
}

# original_patches NAME: its own patches, relative to the project.
original_patches()
{
	local dir list line name file
	local -A seen=()

	dir=$(series_dir "$1")
	list=$(series_file "$1" series)
	[ -f "$ROOT/$list" ] ||
		die "$list is missing" "Restore it: it names the patches in $dir/."
	! grep -qaP '\x00' "$ROOT/$list" ||
		die "$list is not plain text (UTF-16?)" "Save it as UTF-8."

	while IFS= read -r line; do
		name=${line%%[[:space:]]*}
		[[ ${line#"$name"} =~ ^([[:space:]]+-p[[:space:]]*1)?$ ]] ||
			die "$list: cannot use the line '$line'" \
			    "Write one file name a line; -p1 is the only option."
		name=${name#./}
		[ -f "$ROOT/$dir/$name" ] ||
			die "$list names $name, which is missing from $dir/" \
			    "Restore the file, or remove its line."
		[ -z "${seen[$name]:-}" ] ||
			die "$list names $name twice" "Remove one of the lines."
		seen[$name]=1
		printf '%s\n' "$dir/$name"
	done < <(entries "$ROOT/$list")

	for file in "$ROOT/$dir"/*.patch; do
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

# series_patches NAME: its own patches as they are for $BASE.
series_patches()
{
	local list patch copy

	list=$(original_patches "$1") || exit
	while IFS= read -r patch; do
		copy=$(copy_of "$1" "$patch")
		[ ! -f "$ROOT/$copy" ] || patch=$copy
		printf '%s\n' "$patch"
	done <<<"$list"
}

# series_stack NAME: the series to apply for it, bottom first, itself last.
series_stack()
{
	local name=$1 above=${2:-} needs=$ROOT/patches/$1/needs other

	[[ " $above " != *" $name "* ]] ||
		die "the series $name needs itself" "Correct patches/$name/needs."
	if [ "$name" = all ]; then
		for other in $(series_names); do
			! supported "$other" || series_stack "$other"
		done
	else
		if [ -f "$needs" ]; then
			for other in $(entries "$needs"); do
				series_stack "$other" "$above $name"
			done
		fi
		echo "$name"
	fi | awk '!seen[$0]++'
}

# own_patches: what $SERIES itself adds; for "all", every series of the base.
own_patches()
{
	local name stack=$SERIES

	[ "$SERIES" != all ] || stack=$(series_stack all)
	for name in $stack; do
		series_patches "$name"
	done
}

# stack_patches: the prerequisites of the loaded base, then $SERIES with all
# that it needs and the base does not provide.
stack_patches()
{
	local name stack

	[[ " $BASE_PROVIDES " != *" $SERIES "* ]] ||
		die "Linux $BASE has its own version of the series $SERIES" \
		    "To test that version, use SERIES=selftests."
	stack=$(series_stack "$SERIES")
	for name in $BASE_PREREQUISITES $stack; do
		[[ " $BASE_PROVIDES " == *" $name "* ]] || series_patches "$name"
	done
}
