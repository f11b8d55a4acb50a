# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The copies of patches in backports/$BASE/. Needs export.sh.
#
# A copy is its original with another diff and two additions: a Backport-Of
# header, the stamp, which holds the original's fingerprint; and a note in
# brackets, as the first paragraph of the message.

# Every base that is a backport of another.
backport_bases()
{
	bases_with backport-of
}

# $BASE if it is one of those, and otherwise all of them.
chosen_backports()
{
	if [ -n "$BASE_ORIGIN" ]; then echo "$BASE"; else backport_bases; fi
}

# on_base NAME COMMAND...
on_base()
(
	switch_base "$1"
	"${@:2}"
)

bare_diff()
{
	sed -n '/^diff --git /,$ { /^index /d; s/^@@ .*/@@/; p }' "$1"
}

# fingerprint PATCH: a digest of all but its line numbers.
fingerprint()
{
	{ patch_text "$1"; bare_diff "$1"; } | digest
}

# changes PATCH: the lines that it adds and removes.
changes()
{
	bare_diff "$1" | sed -n '/^[-+]/p'
}

stamp_of()
{
	sed -n '/^$/q; s/^Backport-Of: //p' "$1"
}

note_of()
{
	patch_text "$1" | awk -v RS= 'NR == 2 && /^\[ Linux /'
}

without_note()
{
	awk '!NF { part++ }
	     part == 1 && /^\[ Linux / && !previous { note = 1 }
	     { previous = NF }
	     note { note = NF; next }
	     !part && /^Backport-Of: / { next }
	     { print }' "$1"
}

context_note()
{
	echo "[ Linux $BASE: only the context differs. ]"
}

# fits ORIGINAL COMMIT: whether it makes that commit, which then needs no copy.
fits()
{
	local made

	made=$(commit_of --onto "$2^" "$1" 2>/dev/null) &&
		base_git diff-tree --quiet "$made" "$2"
}

# format_copy ORIGINAL COMMIT NOTE
format_copy()
{
	local note=$3

	with_diff "$2" </dev/null >"$SCRATCH/copy-diff"
	[[ -n $note || $(changes "$1") != "$(changes "$SCRATCH/copy-diff")" ]] ||
		note=$(context_note)
	{
		patch_text "$1" | sed '/^$/,$d'
		echo "Backport-Of: $(fingerprint "$1")"
		[ -z "$note" ] || printf '\n%s\n' "$note"
		patch_text "$1" | sed -n '/^$/,$p'
	} | with_diff "$2"
}

# copy_fault ORIGINAL COPY: what is wrong with the copy, if anything.
copy_fault()
{
	local note

	note=$(note_of "$2")
	if [ "$(stamp_of "$2")" != "$(fingerprint "$1")" ]; then
		echo "its original has changed; run 'make backport'"
	elif [ "$(patch_text <(without_note "$2"))" != "$(patch_text "$1")" ]; then
		echo "its message is not the original's; restore it"
	elif [[ $note != "[ Linux $BASE: "*']' ||
		($note == "$(context_note)" && $(changes "$1") != "$(changes "$2")") ]]; then
		echo "start its message with what differs: [ Linux $BASE: ... ]"
	fi
}

# One line for each copy that is at fault. Reads only the checkout.
copy_faults()
(
	cd "$ROOT" || exit
	for copy in "backports/$BASE"/*/*; do
		name=${copy%/*}
		original=$(series_dir "${name##*/}")/${copy##*/}
		fault="there is no $original; rename or remove the copy"
		[ ! -f "$original" ] || fault=$(copy_fault "$original" "$copy")
		[ -z "$fault" ] || echo "$copy: $fault"
	done
)

need_current_copies()
{
	local faults

	mapfile -t faults < <(copy_faults)
	[ ${#faults[@]} -eq 0 ] ||
		die "the backport to Linux $BASE has drifted" "${faults[@]}"
}
