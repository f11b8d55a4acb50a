# SPDX-License-Identifier: GPL-2.0
# In a prepared posting, the author of the patch has signed it off.

applies()
{
	has_mail
}

check()
{
	local mail author

	mail=$(its_mail)
	say "Reading $mail"
	author=$(patch_field "$mail" Email)
	mail_part "$mail" message | matching -i '^Signed-off-by:' | addresses >"$SCRATCH/signers"
	grep -qixF -- "$author" "$SCRATCH/signers" ||
		echo "its author, $author, has not signed off; run 'make mail SIGNOFF=1'"
}
