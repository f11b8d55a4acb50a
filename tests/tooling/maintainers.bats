#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make mail: the lines that a posting adds to MAINTAINERS.

load sender

# listing ENTRY FILE...: a series whose patches add those files.
listing()
{
	local file

	small_kernel
	for file in "${@:2}"; do add_patch small "$file"; done
	printf 'entry = %s\r\n' "$1" >patches/small/manifest
}

@test "each patch lists its own new program or page, in order, and keeps its author" {
	listing NET net/sub/z.c Documentation/a.rst net/sub/a.c net/sub/a.h net/covered.c
	sed -i 's,^F:\tnet/,&\nX:\tnet/old/,' "$K/MAINTAINERS"
	git -C "$K" commit -qam Exclude
	before=$(snapshot patches)
	make mail
	[ "$(snapshot patches)" = "$before" ]
	[ "$(grep -c '^+F:' "$MAILS"/000[1-5]-* | sed 's/.*://' | xargs)" = '1 1 1 0 0' ]
	grep 'listed in MAINTAINERS' "$MAILS"/0000-*
	git -C "$K" am "$PWD/$MAILS"/000[1-5]-*
	[ "$(sed -n 's/^\([FX]:\)\t/\1/p' "$K/MAINTAINERS" | xargs)" = \
	  'F:Documentation/a.rst F:net/ F:net/sub/a.c F:net/sub/z.c X:net/old/ F:other/' ]
	[ "$(git -C "$K" log -5 --format='%ae %as' | uniq)" = 'project@example.org 2026-12-25' ]
}

@test "a pattern covers only files at its own depth, and the last entry is found" {
	listing OTHER net/test_a.c net/tests/b.c
	printf 'F:\tnet/test*\n' >>"$K/MAINTAINERS"
	sed -i '/^F:\tother/d' "$K/MAINTAINERS"
	git -C "$K" commit -qam Pattern
	make mail
	git -C "$K" am "$PWD/$MAILS"/000[12]-*
	[ "$(tail -n 2 "$K/MAINTAINERS" | cut -f2 | xargs)" = 'net/test* net/tests/b.c' ]
}

@test "an entry that the tree lacks is refused, and none means no lines" {
	listing NE net/sub/a.c
	refused "has no entry 'NE'" make mail
	rm patches/small/manifest
	make mail
	lacks MAINTAINERS "$MAILS"/*.patch
}

@test "the lines cost an unchanged patch neither its tags nor a range-diff" {
	listing NET net/sub/a.c net/sub/b.c
	make mail SIGNOFF=1
	grep -x $'+F:\tnet/sub/a.c' "$MAILS"/0001-*
	reply 1 Reviewed-by >replies
	make mail SIGNOFF=1 V=2 REPLIES=replies
	grep '^Reviewed-by: Zo' "$MAILS"/v2-0001-*
	[ "$(grep -cE '^[12]: +[0-9a-f]+ = [12]: ' "$MAILS"/v2-0000-*)" -eq 2 ]
}

@test "a line that was written by hand is a change like any other" {
	listing NET net/sub/a.c
	printf '%s\n' 'diff --git a/MAINTAINERS b/MAINTAINERS' '--- a/MAINTAINERS' '+++ b/MAINTAINERS' \
	       '@@ -10 +10,2 @@' $' F:\tother/' $'+F:\tone/' >>patches/small/a.c.patch
	make mail SIGNOFF=1
	reply 1 Reviewed-by >replies
	make mail SIGNOFF=1 V=2 REPLIES=replies
	grep '^Reviewed-by: Zo' "$MAILS"/v2-0001-*
	sed -i 's,one/$,two/,' patches/small/a.c.patch
	make mail SIGNOFF=1 V=2 REPLIES=replies 2>said
	grep 'has changed since v1' said
	lacks '^Reviewed-by' "$MAILS"/v2-0001-*
}
