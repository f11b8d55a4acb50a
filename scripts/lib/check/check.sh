# SPDX-License-Identifier: GPL-2.0
# What the files in scripts/checks/ build on.
#
# A check is sourced in a shell of its own and defines check(), which prints
# one finding a line and sends all else to stderr, for the log. It passes if it
# prints nothing and succeeds. It may also define applies(), which may print
# why a patch that needs the check cannot have it. It can read:
#
#   PATCH_FILE       the patch, relative to the project
#   PATCH_SERIES     the series that it is part of; empty for a commit of $RANGE
#   COMMIT, PARENT   the base with and without it
#   COMMITS          the commits of all the patches in this run
#   SCRATCH          an empty folder
. "${BASH_SOURCE%/*}/build.sh"
. "${BASH_SOURCE%/*}/checkpatch.sh"
. "${BASH_SOURCE%/*}/sparse.sh"
. "${BASH_SOURCE%/*}/../posting/addresses.sh"
. "${BASH_SOURCE%/*}/../posting/kept.sh"

applies()
{
	true
}

# need PROGRAM...
need()
{
	local program

	for program; do
		command -v "$program" >/dev/null ||
			die "$program is missing" \
			    "Install it, or put it on PATH: see scripts/package-lists/."
	done
}

# touched PATHSPEC...: the files that the patch adds or changes.
touched()
{
	base_git -c core.quotePath=false diff-tree -r --name-only --no-renames \
		 --diff-filter=d "$COMMIT^" "$COMMIT" -- "$@"
}

touches()
{
	[ -n "$(touched "$@")" ]
}

# Whether the patch goes to netdev.
is_posted()
{
	[[ -n $PATCH_SERIES && -z $BASE_ORIGIN && -z $(original_header "$PATCH_SERIES" "$PATCH_FILE" not-posted) ]]
}

# The mail that "make mail" last wrote for the patch, if any.
its_mail()
{
	prepared_mail "$PATCH_SERIES" "$(patch_field "$ROOT/$PATCH_FILE" Subject)"
}

# applies(), for a check of that mail.
has_mail()
{
	is_posted || return
	[ -z "$(its_mail)" ] || return 0
	echo "no posting is prepared; run 'make mail SIGNOFF=1' first"
	return 1
}

# exists COMMIT FILE
exists()
{
	base_git cat-file -e "$1:$2" 2>/dev/null
}

# extract COMMIT FILE...: copy those that exist to $SCRATCH/COMMIT, go there,
# and set FILES to them.
extract()
{
	local commit=$1 file
	shift

	mkdir -p "$SCRATCH/$commit"
	cd "$SCRATCH/$commit" || exit
	FILES=()
	for file; do
		exists "$commit" "$file" || continue
		mkdir -p "$(dirname -- "$file")"
		base_git cat-file blob "$commit:$file" >"$file"
		FILES+=("$file")
	done
}

# extract_touched COMMIT PATHSPEC...
extract_touched()
{
	local files

	mapfile -t files < <(touched "${@:2}")
	extract "$1" "${files[@]}"
}

# Put a key and a tab before each "FILE:LINE: message" of a commit. The key has
# the text of the line for its number, so that code which only moved is old.
key_findings()
{
	local commit=$1 finding key text

	sort -u | sort -V | tr '\t' ' ' | while IFS= read -r finding; do
		key=$finding
		if [[ $finding =~ ^([^:\ ]+):([1-9][0-9]*)(:[0-9-]+)?:?(.*) ]]; then
			text=$(base_git cat-file blob "$commit:${BASH_REMATCH[1]}" |
			       sed -n "${BASH_REMATCH[2]}p" | tr -d ' \t') || text=
			key="${BASH_REMATCH[1]} ${BASH_REMATCH[4]} $text"
		fi
		printf '%s\t%s\n' "$(sed -E 's/(lines?:? )[0-9]+/\1/g' <<<"$key")" "$finding"
	done
}

# new_findings FUNCTION: what "FUNCTION COMMIT" prints for the patch and not
# for its parent. The parent of a clean patch need not be looked at.
new_findings()
{
	"$1" "$COMMIT" | key_findings "$COMMIT" >"$SCRATCH/after"
	[ -s "$SCRATCH/after" ] || return 0
	printf '\nWith the patch:\n%s\n\nNow its parent.\n' \
	       "$(cut -f2 "$SCRATCH/after")" >&2
	"$1" "$PARENT" | key_findings "$PARENT" >"$SCRATCH/before"
	printf '\nWithout the patch:\n%s\n' "$(cut -f2 "$SCRATCH/before")" >&2
	awk -F '\t' 'FILENAME == ARGV[1] { old[$1]++; next }
		     old[$1]-- <= 0 { print $2 }' "$SCRATCH"/{before,after}
}
