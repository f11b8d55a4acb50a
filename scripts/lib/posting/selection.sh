# SPDX-License-Identifier: GPL-2.0
# What of a series goes to netdev. A patch with the mail header "Not-Posted:
# reason" is built and applied like any other, and left out of a posting. Needs
# $SCRATCH.
. "${BASH_SOURCE%/*}/../stack/patch-file.sh"
. "${BASH_SOURCE%/*}/../stack/series.sh"

# original_header NAME PATCH HEADER: one line for each. A copy may lag behind
# its original in these.
original_header()
{
	patch_headers "$QUEUE/${FOLDER[$1]}/${2##*/}" "$3" | sed -zE 's/\n[ \t]+/ /g'
}

# posted_patches NAME...
posted_patches()
{
	local name list patch

	for name; do
		list=$(series_patches "$name") || exit
		while IFS= read -r patch; do
			[ -n "$(original_header "$name" "$patch" not-posted)" ] ||
				printf '%s\n' "$patch"
		done <<<"$list"
	done
}

# left_out NAME: the subject of each of the others, and the reason.
left_out()
{
	local list patch header

	lines list series_patches "$1"
	for patch in "${list[@]}"; do
		header=$(original_header "$1" "$patch" not-posted)
		[ -z "$header" ] ||
			printf '  %s\n   %s\n' "$(patch_field "$QUEUE/$patch" Subject)" "${header#*:}"
	done
}

# needed_series NAME: those that go first. A base's own fixes are not among them.
needed_series()
{
	local name stack

	stack=$(applied_series "$1" | sed '$d') || exit
	for name in $stack; do
		has_role "$name" always || echo "$name"
	done
}

# upstream_version NAME...: say so if a released kernel has its own version of one of
# them, or fail.
upstream_version()
{
	local base name

	for base in $(bases_with upstream); do
		for name; do
			! among "$name" "$(base_field "$base" upstream)" ||
				{ echo "Linux $base already has its own version of $name"; return; }
		done
	done
	false
}

# fixes_of PATCH: the values of its Fixes: tags.
fixes_of()
{
	mail_part "$1" message | sed -n 's/^Fixes: *//Ip'
}
