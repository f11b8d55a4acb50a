#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make mail for a second version: the changelog, the replies' tags, the range-diff.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

load sender

first_version()
{
	small_kernel
	add_patch small net/one
	add_patch small net/two
	make mail SIGNOFF=1
	{ reply 0 Tested-by; reply 1 Reviewed-by; } >replies
	cat out/mail/small-v1.mbox replies >thread
	sed -i 's/^+two/+three/' patches/small/two.patch
}

@test "the changelog and a patch's notes survive git, and the oldest and newest b4" {
	first_version
	printf '\xef\xbb\xbfv2:\r\n - naïve rework\r\n' >patches/small/changelog.txt
	sed -i 's/^---$/&\nv2: a note\n&/' patches/small/two.patch
	make mail V=2 >said
	for b4 in '' /usr/bin/b4 "$B4_NEWEST"; do
		files=("$MAILS"/*.patch)
		if [ -n "$b4" ]; then
			git -C "$K" checkout -q main
			git -C "$K" branch -D b4/tun-small-v2 || true
			by_b4 "$b4"
			files=(b4-out/*)
		fi
		git mailinfo message rest <"${files[0]}"
		grep -x ' - naïve rework' rest
		grep -x 'Range-diff against v1:' rest
		grep -xE ' +\++three' rest
		grep list@example.org "${files[0]}"
		git mailinfo message rest <"${files[2]}"
		grep -x 'v2: a note' rest
	done
}

@test "a single patch keeps its letter and changelog under its ---, on both routes" {
	small_kernel
	add_patch small net/one
	printf 'Changes in v2:\n - rework\n' >patches/small/changelog.txt
	make mail V=2 >said
	by_b4 "$B4_NEWEST"
	for file in "$MAILS"/*.patch b4-out/*; do
		git mailinfo message rest <"$file"
		grep -x 'Why, by an LLM.' rest
		grep -x ' - rework' rest
	done
	refused 'Give V=2' make mail
	echo ' - rework' >patches/small/changelog.txt
	refused 'names no version' make mail V=2
}

@test "b4 collects the tags, and a patch that has changed gets none" {
	first_version
	gzip thread
	for pair in /usr/bin/b4:replies "$B4_NEWEST:thread.gz"; do
		PATH=$(dirname "${pair%:*}"):$PATH make mail V=2 SIGNOFF=1 REPLIES="${pair##*:}" >said 2>&1
		[ "$(sed -n 's/-by: .*//p' "$MAILS"/v2-0001-* | xargs)" = 'Assisted Reviewed Tested Signed-off' ]
		grep -x 'Reviewed-by: Zoë Reader <zoe@example.org>' "$MAILS"/v2-0001-*
		lacks Zoë "$MAILS"/v2-0002-*
		grep "'net: add two' has changed since v1" said
		grep "has no entry 'v2:'" said
		grep -E '^1: .* = 1: ' "$MAILS"/v2-0000-*
		rm -f out/mail/small-v1.mbox
	done
	make mail V=3 SIGNOFF=1
	grep Reviewed-by "$MAILS"/v3-0001-*
}

@test "a patch that quilt has saved again keeps its tags, until a line changes" {
	first_version
	sed -i -e 's,^diff --git .*,Index: linux/net/one,' -e '/^new file/d' \
	       -e 's,^+++ b/\(.*\),+++ linux/\1\t2026-12-26 08:00:00 +0000,' patches/small/one.patch
	make mail V=2 REPLIES=thread
	grep '^Reviewed-by: Zo' "$MAILS"/v2-0001-*
	sed -i 's/^+one/+four/' patches/small/one.patch
	make mail V=2 REPLIES=thread
	lacks '^Reviewed-by' "$MAILS"/v2-0001-*
}

@test "replies that cannot be used are refused" {
	first_version
	refused 'there is no file' make mail V=2 REPLIES=none
	refused 'is not an mbox' make mail V=2 REPLIES=series
	cat "$MAILS"/000[01]-* replies >part
	refused 'lacks some of the 2 patches' make mail V=2 REPLIES=part
	add_patch other net/other
	refused 'holds another series' make mail V=2 REPLIES=thread SERIES=other
	sed -i 's/^In-Reply-To: </&x/' replies
	refused 'has no patch' make mail V=2 REPLIES=replies
}

@test "a version that was prepared twice is compared with the copy that was sent" {
	first_version
	make mail
	make mail V=2 2>said
	lacks -r Range-diff "$MAILS"
	grep 'v1 was prepared more than once' said
	grep -F "REPLIES=$MAILS.earlier/1/small-v1.mbox" said
	for file in replies "$MAILS.earlier/1/small-v1.mbox"; do
		make mail V=2 REPLIES="$file"
		grep -xE ' +-\+two' "$MAILS"/v2-0000-*
	done
	# The copies of v2 differ in their tags alone.
	make mail V=3
	[ "$(grep -cE '^[12]: .* = [12]: ' "$MAILS"/v3-0000-*)" -eq 2 ]
}
