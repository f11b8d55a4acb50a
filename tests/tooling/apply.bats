#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make apply.

load mini

setup_file()
{
	mini_setup_file
}

setup()
{
	mini_setup
	new_kernel
}

# untouched TEXT [VARIABLE=VALUE...]: refused, and no file changed, .git included.
untouched()
{
	local before

	before=$(snapshot "$K")
	refused "$1" make apply KDIR="$K" "${@:2}"
	diff <(echo "$before") <(snapshot "$K")
}

# commit_line FILE LINE
commit_line()
{
	echo "$2" >>"$K/$1"
	git -C "$K" commit -qam "$2"
}

@test "a target that would ignore KDIR refuses it" {
	refused 'make edit cannot use KDIR' make edit KDIR="$K"
	refused 'make mbox cannot use KDIR' make mbox KDIR="$K"
	refused 'make test cannot use RANGE' make test KDIR="$K" RANGE=a..b
	KDIR=$K make list
	make list KDIR=
}

@test "the series lands on a new branch, whatever the hooks and settings" {
	git -C "$K" config apply.whitespace error
	printf '#!/bin/sh\nexit 1\n' >"$K/.git/hooks/pre-applypatch"
	chmod +x "$K/.git/hooks/pre-applypatch"
	echo mine >"$K/untracked"
	make apply KDIR="$K"
	[ "$(git -C "$K" branch --show-current)" = tun-backpressure ]
	[ "$(git -C "$K" rev-parse 'HEAD^{tree}')" = "$(tree_of)" ]
	[ "$(git -C "$K" rev-list --count main..)" -eq "$(make -s list | wc -l)" ]
	[ "$(git -C "$K" status --porcelain)" = '?? untracked' ]
	git -C "$K" fsck --no-dangling
}

@test "BASE=net-next applies the five alone, with no download" {
	CACHE_DIR=$BATS_TEST_TMPDIR/cache make apply KDIR="$K" BASE=net-next
	[ "$(git -C "$K" rev-list --count main..)" -eq 5 ]
	[ ! -e "$BATS_TEST_TMPDIR/cache/bases" ]
}

@test "a dirty or busy tree is refused" {
	echo mine >>"$K/Kbuild"
	untouched 'uncommitted changes: Kbuild'
	git -C "$K" add Kbuild
	untouched 'uncommitted changes: Kbuild'
	git -C "$K" reset -q --hard
	git -C "$K" bisect start
	untouched 'under way'
}

@test "what is not a kernel git tree is refused" {
	refused 'KDIR is not set' make apply
	refused 'no folder' make apply KDIR=/nonexistent
	refused 'not a Linux kernel tree' make apply KDIR="$K/drivers"
	rm -rf "$K/.git"
	untouched 'not the top of a git tree'
}

@test "git's own reason is shown when it refuses the tree" {
	GIT_TEST_ASSUME_DIFFERENT_OWNER=1 untouched 'dubious ownership'
	echo '[broken' >>"$K/.git/config"
	untouched 'bad config line'
}

@test "a tree that has the series is refused, even after later changes" {
	make apply KDIR="$K"
	untouched 'already has the series backpressure'
	sed -i 's/tun_backpressure/tun_bp/' "$K/drivers/net/tun.c"
	git -C "$K" commit -qam rename
	untouched 'already has the series backpressure' BRANCH=again
}

@test "a tree with upstream's feature is refused, but takes the selftests" {
	commit_line include/uapi/linux/if_tun.h '#define IFF_BACKPRESSURE 0x0080'
	untouched 'already has IFF_BACKPRESSURE'
	make apply KDIR="$K" SERIES=selftests
	[ "$(git -C "$K" rev-list --count main..)" -eq 1 ]
	untouched 'already has the series selftests' SERIES=selftests BRANCH=again
}

@test "a conflict in a late patch is named" {
	echo rewritten >"$K/Documentation/networking/tuntap.rst"
	git -C "$K" commit -qam rewrite
	untouched "$(patch_file 5) conflicts"
}

@test "a prerequisite that the tree has is skipped" {
	git -C "$K" apply --index "$PROJECT"/patches/fixes-7.2/0001-*
	git -C "$K" commit -qm 'under another name'
	make apply KDIR="$K"
	[ "$(git -C "$K" rev-parse 'HEAD^{tree}')" = "$(tree_of)" ]
}

@test "Ctrl-C leaves all of the series or none, and says which" {
	interrupt git '*" am "*' make apply KDIR="$K"
	grep -x 'Interrupted. Nothing was changed.' said
	[ "$(git -C "$K" branch --format='%(refname:short)')" = main ]

	# git runs this filter for each file that it writes.
	git -C "$K" config filter.press.smudge "'$PWD/bin/press'; cat"
	echo '*.c filter=press' >"$K/.git/info/attributes"
	interrupt git never make apply KDIR="$K"
	grep '^Applied 8 patches' said
	[ "$(git -C "$K" rev-parse 'HEAD^{tree}')" = "$(tree_of)" ]
	[ -z "$(git -C "$K" -c filter.press.smudge=cat status --porcelain)" ]
}

@test "an untracked file, a branch or a missing identity in the way is named" {
	mkdir -p "$K/tools/testing/selftests/net/tuntap"
	echo mine >"$K/tools/testing/selftests/net/tuntap/config"
	untouched 'untracked tools/testing/selftests/net/tuntap/config' SERIES=selftests
	untouched 'already has a branch main' BRANCH=main
	untouched 'not a valid branch' BRANCH='a b'
	untouched 'not a valid branch' BRANCH=-f
	git config --global --unset user.email
	git config --global user.useConfigOnly true
	untouched 'who you are'
}

@test "odd text in a path, a branch or a subject stays text" {
	# shellcheck disable=SC2016
	odd='ü"$(id)'\'
	mv "$K" "$K$odd"
	subject=$ODD_SUBJECT perl -i -pe 's/^Subject: .*/Subject: [PATCH] $ENV{subject}/' \
		"$(patch_file 5)"
	make apply KDIR="$K$odd" BRANCH="$odd"
	[ "$(git -C "$K$odd" branch --show-current)" = "$odd" ]
	[ "$(git -C "$K$odd" log -1 --format=%s)" = "$ODD_SUBJECT" ]
	[ -z "$(find "$BATS_TEST_TMPDIR" -name pwned)" ]
}
