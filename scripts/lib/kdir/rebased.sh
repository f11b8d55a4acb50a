# SPDX-License-Identifier: GPL-2.0
# What "make rebase" has made of a patch: rebased/PATCH. Such a copy holds for the
# commit in its Rebased-On header and all that descend from it, until the patch
# changes. One without a diff says that the tree has the change. Call these from
# $ROOT, with $SCRATCH.
. "${BASH_SOURCE%/*}/../stack/copies.sh"
. "${BASH_SOURCE%/*}/inspect.sh"

# resolution PATCH: print its copy, if it has one that is current.
resolution()
{
	local copy

	copy=$(old_place "rebased/$1")
	[ ! -f "$copy" ] || ! made_from "$copy" "$1" || echo "$copy"
}

# file_for_kdir PATCH: its copy, if that holds for $KDIR, or else itself.
file_for_kdir()
{
	local copy

	copy=$(resolution "$1")
	[ -n "$copy" ] && kdir_git merge-base --is-ancestor \
		"$(patch_headers "$copy" rebased-on | cut -d' ' -f2)" HEAD 2>/dev/null || copy=$1
	echo "$copy"
}

# is_dropped FILE
is_dropped()
{
	[[ $1 == rebased/* && -z $(bare_diff "$1") ]]
}

# write_rebased PATCH PARENT COMMIT: an earlier copy may be hand work, and is kept where
# git does not look.
write_rebased()
{
	local commit file headers copy

	copy=$(old_place "rebased/$1")
	commit=$(commit_as "$1" "$3" "$2")
	headers="Backport-Of: $(stamp_for "$1")"$'\n'"Rebased-On: $(base_git rev-parse base)"
	file=$(format_commit "$commit" 1 "$SCRATCH/rebased" "$headers" --always)
	need_no_markers "$file" "the resolution of $1" \
		"Mend it in edit/rebase, run 'git commit -a --amend' there, and run this again."
	if [ -f "$copy" ] && ! cmp -s "$file" "$copy"; then
		install -D --backup=numbered -m 644 "$copy" "edit/.replaced/$copy"
		say "The former $copy is now in edit/.replaced/"
	fi
	install -D -m 644 "$file" "$copy"
	rm -rf "$SCRATCH/decoded/$PWD/$copy"
}
