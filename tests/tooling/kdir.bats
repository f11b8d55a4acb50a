#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# KDIR as the base, and RANGE. The guest is a stand-in that fails a kernel with
# the word "bad".
# shellcheck disable=SC2016,SC2030,SC2031 # literal $; each test is a subshell

bats_require_minimum_version 1.5.0
load toy

k()
{
	git -C "$K" -c user.name=User -c user.email=user@example.org "$@"
}

# k_commit SUBJECT SED-COMMAND
k_commit()
{
	sed -i "$2" "$K/source"
	k commit -qam "$1" -m 'For a test.'
}

setup()
{
	toy_setup
	unset KDIR RANGE TEST ARCH
	K="$BATS_TEST_TMPDIR/my \$(tree)"
	git clone -q "$UPSTREAM" "$K"
	k reset -q --hard HEAD~2
	touch "$K"/{Kbuild,MAINTAINERS}
	k add .
	k commit -qm 'Look like a kernel'
	printf '%s\n' '#!/bin/bash' '. "$(dirname "$0")/lib/start-on-kdir.sh"' start_on_kdir \
		'xargs <"$(scripts/kernel)/bzImage"' >scripts/demo
	printf '%s\n' '#!/bin/bash' 'echo "# program p"' '! grep -q bad "$1/bzImage" || printf "not "' \
		'printf "ok 1 a\n# exit 0 after 0\n"' >scripts/guest
}

# git renews the time of an object that it would otherwise write a second time.
state()
{
	snapshot "$K"
	find "$K" -path "$K/.git/objects" -prune -o -printf '%T@ %p\n'
}

# gives WORDS [VARIABLE=VALUE...]: that is the kernel, and the tree is as it was.
gives()
{
	local before

	before=$(state)
	[ "$(make -s KDIR="$K" "${@:2}")" = "$1 CONFIG_TOY=y" ]
	diff <(echo "$before") <(state)
}

@test "the series goes onto HEAD, and follows it" {
	k_commit 'net: mine' '1i mine'
	gives 'mine base one two'
	k_commit 'net: more' '1i more'
	gives 'more mine base one two'
	k reset -q --hard HEAD~2
	gives 'base one two'
}

@test "a repeat builds nothing" {
	gives 'base one two'
	run make -s KDIR="$K"
	[[ $status -eq 0 && $output != *Building* && $output != *Reading* ]]
}

@test "the tree's objects are borrowed, and none is missed once it drops some" {
	gives 'base one two'
	repository=$(echo "$CACHE_DIR"/bases/kdir-*/git)
	base=$(k rev-parse HEAD)
	[[ ! -e $repository/objects/${base:0:2}/${base:2} && -z $(ls "$repository/objects/pack") ]]
	# The clone brought the patched source along, so that was borrowed too.
	k remote remove origin
	k reflog expire --expire=now --all
	k gc -q --prune=now
	rm -r "$CACHE_DIR/kernels" "$CACHE_DIR"/bases/kdir-*/work
	gives 'base one two'
}

@test "a partial clone that lacks a file is refused" {
	k config uploadpack.allowFilter true
	git clone -q --filter=blob:none --no-checkout "file://$K" partial
	git -C partial sparse-checkout set --no-cone /Kbuild /MAINTAINERS
	git -C partial checkout -q
	refused 'git cannot read all of commit' make KDIR=partial
}

@test "a patch that the tree has is named and left out" {
	k_commit 'another subject' '$a one'
	run make -s KDIR="$K"
	[[ $output == *'In the tree already: patches/one.patch'*'base one two CONFIG'* ]]
}

@test "an early fix goes underneath, on a tree that lacks it" {
	k_commit 'net: mend' '1i mended'
	k format-patch -1 --stdout >mend.patch
	echo 'mend.patch early-fix' >>kernels/toy/stack
	gives 'mended base one two'
	k reset -q --hard HEAD^
	run make -s KDIR="$K"
	[[ $output == *'a fix that the tree lacks: mend.patch'*'mended base one two CONFIG'* ]]
	rm mend.patch
	refused 'there is no mend.patch' make KDIR="$K"
}

@test "an early fix needs two lines of its context" {
	k_commit 'net: grow' '1i a\nb\nc\nd\ne\nf\ng\nh'
	k_commit 'net: mend' '/^d$/a mended'
	k format-patch -1 --stdout >mend.patch
	echo 'mend.patch early-fix' >>kernels/toy/stack
	k reset -q --hard HEAD^
	k_commit 'net: far' 's/^b$/B/'
	gives 'a B c d mended e f g h base one two'
	k_commit 'net: near' 's/^c$/C/'
	gives 'a B C d e f g h base one two'
}

@test "a shallow, sparse or built tree works, and so does a worktree" {
	local whole=$K

	K=$BATS_TEST_TMPDIR/shallow
	git clone -q --depth=1 "file://$whole" "$K"
	touch "$K"/{.config,source.o}
	gives 'base one two'
	k sparse-checkout set --no-cone /Makefile
	[ ! -e "$K/source" ]
	rm -r "$CACHE_DIR"
	gives 'base one two'
	K=$BATS_TEST_TMPDIR/worktree
	git -C "$whole" worktree add -q "$K"
	gives 'base one two'
}

@test "a dirty tree, one without git, and no kernel are refused" {
	echo edit >>"$K/source"
	refused 'uncommitted changes: source' make KDIR="$K"
	rm -rf "$K/.git"
	refused 'not the top of a git tree' make KDIR="$K"
	refused 'not a Linux kernel tree' make KDIR="$UPSTREAM"
}

@test "the form is chosen by what the tree lacks, and a tree too old is refused" {
	cp -r kernels/{toy,old}
	echo 'lacks = new Kbuild' >>kernels/old/base
	cp -r kernels/{old,older}
	printf '%s = %s Kbuild\n' lacks middle requires early >>kernels/older/base
	echo 'options = CONFIG_OLD=y' >>kernels/old/base
	unset BASE
	refused 'is too old: it has no early' make KDIR="$K"
	echo middle >"$K/Kbuild"
	k commit -qam middle
	[[ $(make -s KDIR="$K") == *CONFIG_OLD=y ]]
	echo new >>"$K/Kbuild"
	k commit -qam new
	gives 'base one two'
}

@test "a KDIR in the environment is not used, and that is said" {
	k_commit 'net: mine' '1i mine'
	run env KDIR="$K" make -s
	[[ $output == *'KDIR in the environment is not used'* ]]
	[ "${lines[-1]}" = 'base one two CONFIG_TOY=y' ]
}

@test "bisect names the first bad commit of a range" {
	k_commit 'net: fine' '$a fine'
	k_commit 'net: planted' '$a bad'
	k_commit 'net: later' '$a later'
	run -2 make -s bisect KDIR="$K" RANGE=HEAD~3..HEAD TEST=/bin/true
	[[ $output == *"The first to fail: $(k rev-parse --short=12 HEAD~) net: planted"* ]]
	[[ $output == *'2 passed, 2 failed'* ]]
	make -s bisect KDIR="$K" RANGE=HEAD~3..HEAD~2 TEST=/bin/true
}

@test "check reads the commits of a range" {
	k_commit 'net: fine' '$a fine'
	k_commit 'vague' '$a vague'
	run -2 make -s check KDIR="$K" RANGE=HEAD~2..HEAD CHECK=series
	[[ $output == *'Patch 2 fails series'*'names no subsystem'*'1 passed, 1 failed'* ]]
	run -2 make -s check KDIR="$K" RANGE=HEAD~2..HEAD CHECK=signoff PATCH=1
	[[ $output == *'user@example.org, has not signed off'* ]]
}

@test "a range that cannot be used is refused" {
	refused 'KDIR is not set' make bisect RANGE=a..b
	for range in HEAD nope..HEAD --all..HEAD HEAD~...HEAD; do
		refused 'is no range of commits' make bisect KDIR="$K" RANGE="$range"
	done
	refused 'has no commit' make bisect KDIR="$K" RANGE=HEAD..HEAD~
	k checkout -qb side HEAD~
	k_commit 'net: side' '$a side'
	k merge -q --no-edit '@{-1}'
	refused 'has a merge commit' make bisect KDIR="$K" RANGE=HEAD~..HEAD
}
