# SPDX-License-Identifier: GPL-2.0
# The copies of patches in kernels/. Call these from $QUEUE.
#
# A copy is its original with another diff and two additions: a Backport-Of
# header, the stamp, which is a digest of the original; and a note in brackets,
# as the first paragraph of the message.
. "${BASH_SOURCE%/*}/patch-file.sh"
. "${BASH_SOURCE%/*}/series.sh"

SAME_LOGIC=': only the context differs. ]'

# $BASE if it follows another, and otherwise all that do.
chosen_backports()
{
	if [ -n "$BASE_HOME" ]; then echo "$BASE"; else bases_with follows; fi
}

# bare_diff PATCH: without its line numbers.
bare_diff()
{
	mail_part "$1" diff | LC_ALL=C sed -nE '/^(diff --git|---) /,$ { /^index /d; s/^@@ .*/@@/; p }'
}

# changes PATCH: the lines that it adds and removes.
changes()
{
	bare_diff "$1" | sed -n '/^[-+]/p'
}

# said PATCH: its author, date and message, without a note.
said()
{
	mail_part "$1" info
	mail_part "$1" message | LC_ALL=C awk -v RS= 'NR > 1 || !/^\[ Linux /'
}

note_of()
{
	mail_part "$1" message | awk -v RS= 'NR == 1 && /^\[ Linux /'
}

stamp_for()
{
	{ said "$1"; bare_diff "$1"; } | digest
}

# made_from COPY ORIGINAL. Version 1 took the digest of the undecoded text.
made_from()
{
	among "$(patch_headers "$1" backport-of | cut -d' ' -f2)" \
	      "$(stamp_for "$2"; { written_text <"$2"; bare_diff "$2"; } | digest)"
}

# copy_fault ORIGINAL COPY: what is wrong with the copy, if anything.
copy_fault()
{
	if [ ! -f "$1" ]; then
		echo "there is no $1; rename or remove the copy"
	elif ! made_from "$2" "$1"; then
		echo "its original has changed; run 'make backport'"
	elif [ "$(said "$2")" != "$(said "$1")" ]; then
		echo "its message is not the original's; restore it"
	elif [[ $(note_of "$2") != '[ Linux '*': '*']' ||
		($(note_of "$2") == *"$SAME_LOGIC" && $(changes "$1") != "$(changes "$2")") ]]; then
		echo "start its message with what differs: [ Linux $BASE: ... ]"
	fi
}

need_current_copies()
{
	local name copy fault faults=() copies=("$OLD_COPIES/$BASE"/*/*)

	[ "${VALUES[base/$BASE/folder]}" != "kernels/$BASE" ] || copies+=("kernels/$BASE"/*/*)
	for name in ${VALUES[base/$BASE/module]}; do copies+=("kernels/module/$name"/*); done
	for copy in "${copies[@]}"; do
		[ ! -f "${copy%/*}/series" ] || continue
		fault=$(copy_fault "$(original_of "$copy")" "$copy")
		[ -z "$fault" ] || faults+=("$copy: $fault")
	done
	[ ${#faults[@]} -eq 0 ] ||
		die "the port to Linux $BASE has drifted" "${faults[@]}"
}
