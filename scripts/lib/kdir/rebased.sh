# SPDX-License-Identifier: GPL-2.0
# What "make rebase" has made of a patch: rebased/PATCH. Such a copy holds for the
# commit in its Rebased-On header and all that descend from it, until the patch
# changes. One without a diff says that the tree has the change. Call these from
# $ROOT, with $SCRATCH.
. "${BASH_SOURCE%/*}/../stack/copies.sh"
. "${BASH_SOURCE%/*}/inspect.sh"

# file_for_kdir PATCH: its copy, if that holds for $KDIR, or else itself.
file_for_kdir()
{
	local copy=rebased/$1

	if [ -f "$copy" ] && made_from "$copy" "$1" && kdir_git merge-base --is-ancestor \
		"$(patch_headers "$copy" rebased-on | cut -d' ' -f2)" HEAD 2>/dev/null; then
		echo "$copy"
	else
		echo "$1"
	fi
}

# has_resolution PATCH: whether it has a current copy with a diff, for any tree.
has_resolution()
{
	[ -f "rebased/$1" ] && made_from "rebased/$1" "$1" && ! dropped "rebased/$1"
}

# dropped FILE
dropped()
{
	[[ $1 == rebased/* && -z $(bare_diff "$1") ]]
}

# write_rebased PATCH PARENT COMMIT: an earlier copy may be hand work, and is kept.
write_rebased()
{
	local commit file headers

	commit=$(commit_as "$1" "$3" "$2")
	headers="Backport-Of: $(stamp_for "$1")"$'\n'"Rebased-On: $(base_git rev-parse base)"
	file=$(format_commit "$commit" 1 "$SCRATCH/rebased" "$headers" --always)
	install -D --backup=numbered -m 644 "$file" "rebased/$1"
	rm -rf "$SCRATCH/decoded/$PWD/rebased/$1"
}
