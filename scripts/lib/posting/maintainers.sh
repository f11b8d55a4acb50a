# SPDX-License-Identifier: GPL-2.0
# The lines that a posting adds to MAINTAINERS. They are made for the target tree,
# and kept in no patch file: series that are otherwise independent share an entry,
# and would conflict there. Needs $SCRATCH.
. "${BASH_SOURCE%/*}/../queue/commits.sh"

# patterns_of FILE: the F: lines of $ENTRY in that MAINTAINERS, or fail.
patterns_of()
{
	LC_ALL=C awk -v RS= -F'\n' '
	$1 == ENVIRON["ENTRY"] {
		found = 1
		for (i = 2; i <= NF; i++)
			if (sub(/^F:[ \t]*/, "", $i))
				print $i
	}
	END { exit !found }' "$1"
}

# is_named FILE PATTERNS: by its name or its own folder. A folder further up does
# not count, for get_maintainer.pl then also asks git's history whom to copy.
is_named()
{
	local pattern

	while IFS= read -r pattern; do
		# shellcheck disable=SC2053 # a pattern
		[[ ${1//[^\/]/} != "${pattern//[^\/]/}" ||
		   ($1 != $pattern && ${1%/*}/ != $pattern) ]] || return 0
	done <<<"$2"
	false
}

# add_patterns NEW FILE: print that MAINTAINERS with an F: line in $ENTRY for each
# line of the sorted file NEW. X:, N: and K: lines follow the F: lines.
add_patterns()
{
	LC_ALL=C awk '
	function add_up_to(line) {
		while (done < count && (line !~ /^F:/ || new[done + 1] < line))
			print new[++done]
	}
	NR == FNR { new[++count] = "F:\t" $0; next }
	inside && /^([FXNK]:|$)/ { add_up_to($0) }
	$0 == ENVIRON["ENTRY"] { inside = 1 }
	{ print }
	END { add_up_to("") }' "$1" "$2"
}

# with_files_listed NAME BOTTOM COMMIT: print a commit with the tree of COMMIT, in
# which the series' entry names each program and page that is new since BOTTOM.
with_files_listed()
{
	local -x ENTRY=${VALUES[$1/entry]}
	local old=$SCRATCH/maintainers files file patterns

	[ -n "$ENTRY" ] || { echo "$3"; return; }
	base_git cat-file blob "$3:MAINTAINERS" >"$old"
	patterns=$(patterns_of "$old") ||
		die "MAINTAINERS of ${TARGET:-Linux $BASE} has no entry '$ENTRY'" \
		    "Correct 'entry' in ${FOLDER[$1]}/manifest: it is the first line of one."
	lines files base_git -c core.quotePath=false diff-tree -r --name-only --diff-filter=A \
		"$2" "$3" -- '*.c' '*.rst'
	for file in "${files[@]}"; do
		is_named "$file" "$patterns" || printf '%s\n' "$file"
	done >"$SCRATCH/unnamed"
	[ -s "$SCRATCH/unnamed" ] || { echo "$3"; return; }
	add_patterns "$SCRATCH/unnamed" "$old" >"$old.new"
	commit_file "$3" MAINTAINERS "$old.new"
}
