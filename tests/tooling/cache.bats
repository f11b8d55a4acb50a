#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# From a git base to a built kernel: the cache is never stale or corrupt.

load toy

setup()
{
	toy_setup
}

@test "a git base is fetched at its pinned commit, from GIT_URL if given" {
	pinned=$(toy_git rev-parse HEAD~2)
	mv "$UPSTREAM" "$UPSTREAM.moved"
	refused 'set GIT_URL' scripts/tree --base
	[ "$(GIT_URL=$UPSTREAM.moved scripts/tree --base)" = "$pinned" ]
}

@test "another clone reuses the kernel" {
	first=$(scripts/kernel)
	cp -r "$PROJECT" "$BATS_TEST_TMPDIR/clone"
	[ "$("$BATS_TEST_TMPDIR/clone/scripts/kernel" 2>&1)" = "$first" ]
}

@test "a changed patch or config gives a new kernel" {
	[ "$(toy_kernel)" = 'base one two CONFIG_TOY=y' ]
	sed -i 's/^+two/+TWO/' patches/two.patch
	[ "$(toy_kernel)" = 'base one TWO CONFIG_TOY=y' ]
	echo CONFIG_MORE=y >>scripts/configs/plain.config
	[ "$(toy_kernel)" = 'base one TWO CONFIG_TOY=y CONFIG_MORE=y' ]
	[ "$(cat "$CACHE_DIR"/bases/*/src/source)" = base ]
}

@test "an option that the kernel drops is an error" {
	echo CONFIG_UNKNOWN=y >>scripts/configs/plain.config
	refused 'does not accept CONFIG_UNKNOWN=y' scripts/kernel
}

@test "a patch that does not apply is named" {
	printf '%s\n' two.patch one.patch >series
	refused 'patches/two.patch does not apply to Linux toy' make
}

@test "a warning is reported again by a build that need not recompile" {
	toy_patch warning:
	scripts/kernel
	echo CONFIG_MORE=y >>scripts/configs/plain.config
	[ "$(cat "$(scripts/kernel)/warnings")" = warning: ]
}

@test "a killed build is repaired" {
	scripts/kernel
	work=$(echo "$CACHE_DIR"/bases/*/work)/plain
	toy_patch three
	touch "$work/hold"
	setsid scripts/kernel 3>&- &
	timeout 60 bash -c "until grep -q half '$work/obj/source.o'; do sleep 0.1; done"
	kill -KILL -- -$!
	rm "$work/hold"
	[ "$(toy_kernel)" = 'base one two three CONFIG_TOY=y' ]
}

@test "an unfinished fetch is done again" {
	scripts/fetch
	rm -r "$CACHE_DIR"/bases/*/{ready,src/source}
	[ "$(toy_kernel)" = 'base one two CONFIG_TOY=y' ]
}

@test "two runs at once each get their own kernel" {
	cp -r "$PROJECT" "$BATS_TEST_TMPDIR/other"
	toy_patch three
	(cd "$BATS_TEST_TMPDIR/other" && toy_kernel >kernel) 3>&- &
	[ "$(toy_kernel)" = 'base one two three CONFIG_TOY=y' ]
	wait $!
	[ "$(cat "$BATS_TEST_TMPDIR/other/kernel")" = 'base one two CONFIG_TOY=y' ]
}

@test "a disk too small for the base is named before the download" {
	sed -i 's/^megabytes.*/megabytes = 999999999/' kernels/toy/base
	refused 'not enough disk space' make
}

@test "a disk that fills during a build is named" {
	scripts/kernel
	toy_patch three
	ln -sf /dev/full "$(echo "$CACHE_DIR"/bases/*/work)/plain/obj/arch/x86/boot/bzImage"
	refused 'the disk is full' make
}

@test "a cache path that the kernel cannot build in is refused" {
	refused 'Set CACHE_DIR' make CACHE_DIR="$BATS_TEST_TMPDIR/a cache"
}

@test "clean-cache leaves other files in that folder" {
	scripts/kernel
	touch "$CACHE_DIR/mine"
	make -s clean-cache
	[ "$(cd "$CACHE_DIR" && echo *)" = mine ]
}

@test "clean-cache removes every folder that a script keeps there" {
	# shellcheck disable=SC2016
	for name in $(grep -rhoP '\$CACHE_DIR"?/\K[a-z]+(?![a-z-])' scripts \
			"$BATS_TEST_DIRNAME/../integration") locks; do
		mkdir -p "$CACHE_DIR/$name"
	done
	[ -d "$CACHE_DIR/stock" ]
	make -s clean-cache
	[ ! -e "$CACHE_DIR" ]
}
