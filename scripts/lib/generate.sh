# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The last patch of a series that has a selftests.txt is made from selftests/.
# That file is a mail: From, Date, Subject and Files lines, then the message.
# With a Home line, the patch is made from a folder of selftests/ instead.

SELFTESTS_HOME=tools/testing/selftests/net/tuntap

recipe_of()
{
	echo "$ROOT/$(series_dir "$1")/selftests.txt"
}

# recipe_field RECIPE NAME
recipe_field()
{
	sed -n "s/\r\$//; /^\$/q; s/^$2:[[:space:]]*//p" "$1"
}

# home_of NAME: the folder of the kernel's tree that its selftests go to.
home_of()
{
	local home

	home=$(recipe_field "$(recipe_of "$1")" Home)
	echo "${home:-$SELFTESTS_HOME}"
}

# written_patches NAME: its own patches but the generated one. A series that
# is only being started has none.
written_patches()
{
	local list files=("$ROOT/$(series_dir "$1")"/*.patch) patches

	list=$ROOT/$(series_file "$1" series)
	[ ${#files[@]} -gt 0 ] || { [ -f "$list" ] && [ -n "$(entries "$list")" ]; } ||
		return 0
	list=$(series_patches "$1")
	mapfile -t patches <<<"$list"
	if [ -f "$(recipe_of "$1")" ] &&
	   grep -q "^diff --git a/$(home_of "$1")/" "$ROOT/${patches[-1]}"; then
		unset 'patches[-1]'
	fi
	[ ${#patches[@]} -eq 0 ] || printf '%s\n' "${patches[@]}"
}

# owner_of FILE: the series whose Files line names it, or else has a bare "*".
owner_of()
{
	local recipe name patterns pattern rest=

	for recipe in "$ROOT"/patches/*/selftests.txt; do
		name=${recipe%/*}
		name=${name##*/}
		read -ra patterns <<<"$(recipe_field "$recipe" Files)"
		for pattern in "${patterns[@]}"; do
			# shellcheck disable=SC2053 # a pattern
			if [ "$pattern" = '*' ]; then
				rest=$name
			elif [[ $1 == $pattern ]]; then
				echo "$name"
				return
			fi
		done
	done
	echo "$rest"
}

# The files of selftests/, without what a build or an editor leaves there.
selftest_files()
{
	base_git -C "$ROOT/selftests" --work-tree=. -c core.quotePath=false \
		ls-files --others --exclude-per-directory=.gitignore \
		-x '*~' -x '.*.sw?' -x '*.[od]' -x '*.orig' -x '*.rej'
}

# stage PATH [MODE]: put standard input into the index.
stage()
{
	local blob

	blob=$(base_git hash-object -w --stdin)
	base_git update-index --add --cacheinfo "${2:-100644},$blob,$1"
}

# stage_selftest FILE HOME: put a file of selftests/ into the folder HOME.
stage_selftest()
{
	local mode=100644

	[[ $(stat -c %A -- "$ROOT/selftests/$1") != ???x* ]] || mode=100755
	stage "$2/${1##*/}" "$mode" <"$ROOT/selftests/$1"
}

# stage_target PARENT HOME: add the folder to the selftests' TARGETS, which are
# sorted from the first one in its parent folder.
stage_target()
{
	local file=tools/testing/selftests/Makefile target=${2#*/selftests/}

	base_git cat-file blob "$1:$file" | LC_ALL=C awk \
		-v new="TARGETS += $target" -v first="TARGETS += ${target%/*}" '
	index($0, first) == 1 { seen = 1 }
	seen && !done && $0 >= new { if ($0 != new) print new; done = 1 }
	{ print }' | stage "$file"
}

# Filter MAINTAINERS: end the driver's entry with the snippet's "X:" lines
# that it lacks.
add_maintainers()
{
	awk '
	NR == FNR { sub(/\r$/, ""); if (/^[A-Z]:\t/) new[++count] = $0; next }
	$0 == "TUN/TAP DRIVER" { inside = 1 }
	inside { has[$0] = 1 }
	inside && !NF {
		for (i = 1; i <= count; i++)
			if (!(new[i] in has))
				print new[i]
		inside = 0
		found = count
	}
	{ print }
	END { exit !found }' "$ROOT/MAINTAINERS.snippet" - ||
		die "cannot add MAINTAINERS.snippet to the entry TUN/TAP DRIVER" \
		    "Each line to add is a letter, a colon, a tab and a value."
}

# stage_tuntap NAME PARENT: the series' share of the files at the top of
# selftests/.
stage_tuntap()
{
	local name=$1 parent=$2 mine=() later=() stack found file owner

	stack=" $(series_stack "$name" | xargs) "
	[[ -f $ROOT/selftests/Makefile && -s $ROOT/MAINTAINERS.snippet ]] ||
		die "selftests/Makefile or MAINTAINERS.snippet is missing" "Restore it."
	owner=$(owner_of Makefile)
	[[ $stack == *" $owner "* ]] ||
		die "the selftests of $name need the series ${owner:-selftests}" \
		    "Add it to patches/$name/needs."

	found=$(selftest_files | grep -v /)
	while IFS= read -r file; do
		owner=$(owner_of "$file")
		if [ "$owner" = "$name" ]; then
			mine+=("$file")
		elif [[ $stack != *" $owner "* ]]; then
			later+=("${file%.c}")
		fi
	done <<<"$found"
	[ ${#mine[@]} -gt 0 ] ||
		die "the Files line of patches/$name/selftests.txt matches nothing in selftests/" \
		    "Correct the line, or add the files."

	for file in "${mine[@]}"; do
		stage_selftest "$file" "$SELFTESTS_HOME"
	done
	for file in Makefile .gitignore; do
		grep -vwFf <(printf '%s\n' "${later[@]}" | awk NF) \
			"$ROOT/selftests/$file" | stage "$SELFTESTS_HOME/$file"
	done
	if [ "$(owner_of Makefile)" = "$name" ]; then
		stage_target "$parent" "$SELFTESTS_HOME"
		base_git cat-file blob "$parent:MAINTAINERS" | add_maintainers |
			stage MAINTAINERS
	fi
}

# stage_folder HOME PARENT: the folder of selftests/ that is named like HOME,
# and a copy of each header at the top that it includes, however indirectly.
stage_folder()
{
	local home=$1 folder=${1##*/} files header i

	[ -f "$ROOT/selftests/$folder/Makefile" ] ||
		die "selftests/$folder/Makefile is missing" \
		    "Restore it, or correct the line 'Home: $home'."
	mapfile -t files < <(selftest_files | awk -F/ -v dir="$folder" '$1 == dir')
	for ((i = 0; i < ${#files[@]}; i++)); do
		stage_selftest "${files[i]}" "$home"
		while read -r header; do
			[[ ! -f $ROOT/selftests/$header || " ${files[*]} " == *" $header "* ]] ||
				files+=("$header")
		done < <(sed -n 's/^#include "\(.*\)".*/\1/p' "$ROOT/selftests/${files[i]}")
	done
	stage_target "$2" "$home"
}

# generate NAME PARENT: print a commit that adds the selftests of the series.
generate()
{
	local name=$1 parent=$2 recipe field home tree
	local -x GIT_INDEX_FILE=$SCRATCH/generate.index

	recipe=$(recipe_of "$name")
	for field in Email Date Subject; do
		[ -n "$(patch_field "$recipe" "$field")" ] ||
			die "${recipe#"$ROOT"/} lacks a From, Date or Subject line" \
			    "See 'Generated patches' in docs/workflow.md."
	done

	rm -f "$GIT_INDEX_FILE"
	base_git read-tree "$parent"
	home=$(home_of "$name")
	if [ "$home" = "$SELFTESTS_HOME" ]; then
		stage_tuntap "$name" "$parent"
	else
		stage_folder "$home" "$parent"
	fi
	tree=$(base_git write-tree)
	{ patch_field "$recipe" Subject; sed 's/\r$//' "$recipe" | sed -n '/^$/,$p'; } |
		commit_as "$recipe" "$tree" "$parent"
}
