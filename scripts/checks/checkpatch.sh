# SPDX-License-Identifier: GPL-2.0
# checkpatch with netdev's flags, and spelling.

# Only a person may sign off, when posting. And the tag for generated work has
# a shorter form than this checkpatch knows.
allowed=(-e 'ERROR:MISSING_SIGN_OFF: '
	 -e 'WARNING:BAD_SIGN_OFF: Assisted-by expects')

check()
{
	need perl
	cd "$ROOT" || exit
	if [ -n "${BASE_TREE:-}" ]; then
		PATCH_FILE=$(file_for_kdir "$PATCH_FILE")
		! is_dropped "$PATCH_FILE" || return 0
	fi
	cd "$SCRATCH" || exit
	plain_mail "$ROOT/$PATCH_FILE" >"patch"
	[ -z "$(matching '^Assisted-by:' patch | matching -vx 'Assisted-by: LLM')" ] ||
		allowed=("${allowed[@]:0:2}")
	checkpatch patch | matching -vF "${allowed[@]}" | sed -E 's/^:[0-9]*: //'
}
