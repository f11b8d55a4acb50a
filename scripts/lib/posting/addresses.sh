# SPDX-License-Identifier: GPL-2.0
# Who must get a patch. Addresses are bare, one a line. Needs $SCRATCH.
. "${BASH_SOURCE%/*}/../queue/kdir.sh"
. "${BASH_SOURCE%/*}/selection.sh"

# Filter header lines such as "Cc: A <a@b>, c@d".
addresses()
{
	perl -MMail::Address -ne 's/^[^:]*://; print $_->address, "\n" for Mail::Address->parse($_)'
}

# Filter: drop what is empty or repeated.
unique()
{
	awk 'NF && !seen[tolower($0)]++'
}

# fixed_commit TAG: the commit in KDIR's history that a Fixes: tag names, or fail.
fixed_commit()
{
	local id=${1%% *}

	[[ -n ${KDIR:-} && $id =~ ^[0-9a-f]{7,40}$ ]] && kdir_is_git &&
		kdir_git merge-base --is-ancestor "$id" HEAD 2>/dev/null &&
		kdir_git rev-parse "$id"
}

# get_maintainer OPTION... <PATCHES: the script of KDIR, or else of the base.
get_maintainer()
{
	(cd "${KDIR:-$BASE_DIR/src}" &&
		 perl scripts/get_maintainer.pl --no-tree --nogit --nogit-fallback \
		      --norolestats --non "$@") ||
		die "get_maintainer.pl failed in ${TARGET:-${KDIR:-$BASE_DIR/src}}" \
		    "See its message above."
}

diffs_of()
{
	local patch

	for patch; do
		mail_part "$patch" diff | LC_ALL=C sed -n '/^\(diff -\|--- [^ ]\)/,$p'
	done
}

# owed_a_copy PATCH...: maintainers, reviewers and lists, and the authors and
# signers of the commits that the patches fix, as far as KDIR has those.
owed_a_copy()
{
	local patch tag commit commits

	commits=$(for patch; do fixes_of "$patch"; done | while IFS= read -r tag; do
		fixed_commit "$tag" || true
	done)
	{
		for commit in $commits; do echo "Fixes: $commit"; done
		diffs_of "$@"
	} | get_maintainer --fixes
	for commit in $commits; do
		kdir_git log -1 --no-show-signature --format=%aE "$commit"
	done
}

# copied_by FILE: the addresses in the Cc: lines on standard input, which come
# from that file.
copied_by()
{
	local line found

	while IFS= read -r line; do
		found=$(addresses <<<"$line")
		! grep -qvxE '[^@[:space:]]+@[^@[:space:]]+' <<<"$found" ||
			die "$1: cannot use the line '$line'" \
			    "Write 'Cc: Name <address>', and quote a name that has a comma."
		printf '%s\n' "$found"
	done
}

# header NAME ADDRESS...: folded, or nothing if there is no address.
header()
{
	[ $# -eq 1 ] || printf '%s\n' "${@:2}" | sed "1s/^/$1: /; 1!s/^/\t/; \$!s/\$/,/"
}
