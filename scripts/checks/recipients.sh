# SPDX-License-Identifier: GPL-2.0
# A prepared posting goes to everybody whom KDIR, or else the base, names for the
# patch, and to the authors of the commits that it fixes.

applies()
{
	has_mail
}

check()
{
	local mail

	mail=$(its_mail)
	say "Reading $mail"
	{
		patch_field "$mail" Email
		patch_headers "$mail" 'to|cc' | sed -zE 's/\n[ \t]+/ /g' | addresses
		# git and b4 copy these too.
		mail_part "$mail" message | matching -iE '^(Cc|[a-z-]+-by):.*@' | addresses
	} >"$SCRATCH/copied"
	owed_a_copy "$mail" | unique | matching -vixFf "$SCRATCH/copied" |
		sed "s/\$/ gets no copy; run 'make mail' with the same KDIR/"
}
