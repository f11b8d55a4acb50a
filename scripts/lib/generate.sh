# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The last patch of a series that has a selftests.txt is made from selftests/.
# That file is a mail: From, Date, Subject and Files lines, then the message.

SELFTESTS_HOME=tools/testing/selftests/net/tuntap

recipe_of()
{
	echo "$ROOT/$(series_dir "$1")/selftests.txt"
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
	   grep -q "^diff --git a/$SELFTESTS_HOME/" "$ROOT/${patches[-1]}"; then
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
		read -ra patterns <<<"$(sed -n 's/\r$//; /^$/q; s/^Files://p' "$recipe")"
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

# Filter the selftests' top Makefile: add our folder to the sorted TARGETS.
add_target()
{
	LC_ALL=C awk -v new="TARGETS += ${SELFTESTS_HOME#*/selftests/}" '
	/^TARGETS \+= net/ { seen = 1 }
	seen && !done && $0 >= new { if ($0 != new) print new; done = 1 }
	{ print }'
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

# generate NAME PARENT: print a commit that adds the selftests of the series.
generate()
{
	local name=$1 parent=$2 mine=() later=()
	local recipe stack field found file owner mode tree
	local -x GIT_INDEX_FILE=$SCRATCH/generate.index

	recipe=$(recipe_of "$name")
	stack=" $(series_stack "$name" | xargs) "

	for field in Email Date Subject; do
		[ -n "$(patch_field "$recipe" "$field")" ] ||
			die "${recipe#"$ROOT"/} lacks a From, Date or Subject line" \
			    "See 'Generated patches' in docs/workflow.md."
	done
	[[ -f $ROOT/selftests/Makefile && -s $ROOT/MAINTAINERS.snippet ]] ||
		die "selftests/Makefile or MAINTAINERS.snippet is missing" "Restore it."
	owner=$(owner_of Makefile)
	[[ $stack == *" $owner "* ]] ||
		die "the selftests of $name need the series ${owner:-selftests}" \
		    "Add it to patches/$name/needs."

	rm -f "$GIT_INDEX_FILE"
	found=$(selftest_files)
	while IFS= read -r file; do
		owner=$(owner_of "$file")
		if [ "$owner" = "$name" ]; then
			mine+=("$file")
		elif [[ $stack != *" $owner "* ]]; then
			later+=("${file%.c}")
		fi
	done <<<"$found"
	[ ${#mine[@]} -gt 0 ] ||
		die "the Files line of ${recipe#"$ROOT"/} matches nothing in selftests/" \
		    "Correct the line, or add the files."

	base_git read-tree "$parent"
	for file in "${mine[@]}"; do
		mode=100644
		[[ $(stat -c %A -- "$ROOT/selftests/$file") != ???x* ]] || mode=100755
		stage "$SELFTESTS_HOME/$file" "$mode" <"$ROOT/selftests/$file"
	done
	for file in Makefile .gitignore; do
		grep -vwFf <(printf '%s\n' "${later[@]}" | awk NF) \
			"$ROOT/selftests/$file" | stage "$SELFTESTS_HOME/$file"
	done
	if [ "$(owner_of Makefile)" = "$name" ]; then
		file=tools/testing/selftests/Makefile
		base_git cat-file blob "$parent:$file" | add_target | stage "$file"
		base_git cat-file blob "$parent:MAINTAINERS" | add_maintainers |
			stage MAINTAINERS
	fi
	tree=$(base_git write-tree)
	{ patch_field "$recipe" Subject; sed 's/\r$//' "$recipe" | sed -n '/^$/,$p'; } |
		commit_as "$recipe" "$tree" "$parent"
}
