# SPDX-License-Identifier: GPL-2.0
# Each Fixes: tag names a commit in the history of KDIR, by its subject.

applies()
{
	[ -n "$(fixes_of "$ROOT/$PATCH_FILE")" ] || return
	[ -z "${KDIR:-}" ] || return 0
	echo "the base has no history to look Fixes: tags up in; give KDIR=path"
	return 1
}

check()
{
	local tag commit subject

	fixes_of "$ROOT/$PATCH_FILE" | while IFS= read -r tag; do
		say "Looking for $tag"
		if ! commit=$(fixed_commit "$tag"); then
			echo "Fixes: $tag is not in the history of $KDIR;" \
			     "correct it, or use a full clone if that is a shallow or imported one"
			continue
		fi
		subject=$(kdir_git log -1 --no-show-signature --format=%s "$commit")
		[ "${tag#* }" = "(\"$subject\")" ] ||
			echo "Fixes: ${tag%% *} has another subject: (\"$subject\")"
	done
}
