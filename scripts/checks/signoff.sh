# SPDX-License-Identifier: GPL-2.0
# In a prepared posting, or a commit that is not ours, the author of the patch has signed it off.

applies()
{
	[ -z "$PATCH_SERIES" ] || { has_mail; return; }
	[ "$(patch_field "$ROOT/$PATCH_FILE" Email)" != \
	  "$(patch_field "$ROOT/$(original_patches "$MAIN_SERIES" | sed -n 1p)" Email)" ]
}

check()
{
	local mail=$ROOT/$PATCH_FILE next="git commit --amend --signoff" author

	[ -z "$PATCH_SERIES" ] || mail=$(its_mail) next="make mail SIGNOFF=1"
	say "Reading $mail"
	author=$(patch_field "$mail" Email)
	mail_part "$mail" message | matching -i '^Signed-off-by:' | addresses >"$SCRATCH/signers"
	grep -qixF -- "$author" "$SCRATCH/signers" ||
		echo "its author, $author, has not signed off; run '$next'"
}
