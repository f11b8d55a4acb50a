#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make mbox, and the programs that must accept the patches. b4 exits with 0
# after applying nothing, so these tests compare commits and trees.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

load mini

setup_file()
{
	mini_setup_file
	need_b4
}

setup()
{
	mini_setup
	new_kernel
	MBOX=$PROJECT/out/backpressure.mbox
	mapfile -t five < <(sed 's,^,patches/,' series)
}

# The user's kernel has the five patches, and nothing else.
has_five()
{
	[ "$(git -C "$K" rev-list --count origin/main..)" -eq 5 ]
	[ "$(git -C "$K" rev-parse 'HEAD^{tree}')" = "$(tree_of "${five[@]}")" ]
}

# b4_am B4 MBOX
b4_am()
{
	rm -rf "$BATS_TEST_TMPDIR/am"
	mkdir "$BATS_TEST_TMPDIR/am"
	offline "$1" --offline-mode am -m "$2" -o "$BATS_TEST_TMPDIR/am" "$(first_id "$2")"
	git -C "$K" am "$BATS_TEST_TMPDIR"/am/*.mbx
}

first_id()
{
	sed -n '/^Message-Id: /{s/.*<\(.*\)>/\1/p; q}' "$1"
}

@test "the mbox is one thread with a cover, a true diffstat and the pinned base" {
	make mbox
	[ "$(grep -o '^Subject: [^]]*]' "$MBOX")" = \
	  "$(printf 'Subject: [PATCH net-next %d/5]\n' 0 1 2 3 4 5)" ]
	[ "$(grep -cxF "In-Reply-To: <$(first_id "$MBOX")>" "$MBOX")" -eq 5 ]
	[ "$(grep '^Message-Id: ' "$MBOX" | sort -u | wc -l)" -eq 6 ]
	[ "$(grep -E '^(base-commit|prerequisite-patch-id|Signed-off-by):' "$MBOX")" = \
	  "base-commit: $(sed -n 's/^commit = //p' kernels/net-next/base)" ]
	git -C "$K" am --empty=drop "$MBOX"
	has_five
	[[ $(<"$MBOX") == *"$(git -C "$K" diff --stat=72 origin/main)"* ]]
}

@test "b4 am and b4 shazam, old and new, give the same tree" {
	make mbox
	[ "$("$B4_NEWEST" --version)" != "$("$B4_NEW" --version)" ]
	for b4 in b4 "$B4_NEW" "$B4_NEWEST"; do
		new_kernel
		b4_am "$b4" "$MBOX"
		has_five
		new_kernel
		offline "$b4" --offline-mode shazam -m "$MBOX" "$(first_id "$MBOX")"
		has_five
	done
}

@test "quilt and git quiltimport give that tree from the files as they are" {
	# quiltimport cannot work in a tree that has a space in its path.
	mv "$K" "$BATS_TEST_TMPDIR/linux"
	K=$BATS_TEST_TMPDIR/linux
	git -C "$K" quiltimport --patches "$PROJECT/patches" --series "$PROJECT/series"
	has_five
	new_kernel
	(cd "$K" && QUILT_PATCHES=$PROJECT/patches QUILT_SERIES=$PROJECT/series \
		quilt --quiltrc - push -a --fuzz=0)
	git -C "$K" add -A -- . ':!.pc'
	[ "$(git -C "$K" write-tree)" = "$(tree_of "${five[@]}")" ]
}

@test "every series goes through b4, and names the patches that it needs" {
	make mbox SERIES=all
	git -C "$K" am "$PROJECT"/patches/fixes-7.2/*.patch
	git -C "$K" tag fixed
	for name in $(in_real 'series_stack all'); do
		# pfifo-resize and qdisc-stopped come in between, and nothing needs them.
		ids=$(git -C "$K" log -p --reverse --invert-grep --grep='^net: do not run the qdisc' \
			--grep='^net: sched: count what a shorter' fixed.. | git patch-id --stable | cut -d' ' -f1)
		[ "$name" != selftests ] && [ "$name" != tun-controls ] ||
			[ "$(sed -n 's/^prerequisite-patch-id: //p' "out/$name.mbox")" = "$ids" ]
		b4_am "$B4_NEW" "$PROJECT/out/$name.mbox"
	done
	# Only the five patches are held to the pinned commit.
	[ "$(grep -l '^base-commit:' out/*.mbox)" = out/backpressure.mbox ]
	[ "$(git -C "$K" rev-parse 'HEAD^{tree}')" = "$(SERIES=all tree_of)" ]
}

@test "odd text and a line that starts with From survive b4" {
	git config --global user.name "$ODD_NAME"
	printf '\xef\xbb\xbf%s\r\n\r\nFrom here on, naïve.\r\n' "$ODD_SUBJECT" >cover-letter.txt
	make edit
	git -C edit/backpressure commit -q --amend --reset-author -m "$ODD_SUBJECT" \
		-m $'Naïve.\nFrom now on = all is well.'
	make refresh mbox
	[ "$(grep -c '^From ' "$MBOX")" -eq 6 ]
	git mailinfo body /dev/null <"$MBOX" >cover
	grep -xF "Subject: $ODD_SUBJECT" cover
	grep -xF "Author: $ODD_NAME" cover
	grep -x 'From here on, naïve.' body
	five[4]=$(patch_file 5)
	for b4 in b4 "$B4_NEW"; do
		new_kernel
		b4_am "$b4" "$MBOX"
		has_five
		[ "$(git -C "$K" log -1 --format=%s)" = "$ODD_SUBJECT" ]
		git -C "$K" log -1 --format=%b | grep 'From now on = all is well.'
	done
	[ -z "$(find "$BATS_TEST_TMPDIR" -name pwned)" ]
}

@test "an untidy series file and the user's settings change nothing" {
	plain() { grep -vE '^(Date|Message-Id|In-Reply-To|References):' "$MBOX"; }
	make mbox
	clean=$(plain)
	printf '\xef\xbb\xbf# top\r\n\r\n%s' "$(sed 's/$/ -p1\r/' series)" >series.new
	mv series.new series
	git config --global format.signOff true
	git config --global diff.noprefix true
	make mbox
	[ "$(plain)" = "$clean" ]
}

@test "a bad series or cover letter is named" {
	echo subject >cover-letter.txt
	refused 'cover-letter.txt is not a cover letter' make mbox
	printf 'subject\n\nna\xefve\n' >cover-letter.txt
	refused 'not UTF-8' make mbox
	[ ! -e "$MBOX" ]
	sed -i 5d series
	refused "${five[4]} is not listed" make mbox
}
