# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A copy of the scripts around a toy base and series, with a cache of its own.
# The toy's "kernel" is its one source file, so a build takes no time.

toy_git()
{
	git -C "$UPSTREAM" -c user.name=Toy -c user.email=toy@example.org "$@"
}

toy_setup()
{
	local root=$BATS_TEST_DIRNAME/../..

	PROJECT="$BATS_TEST_TMPDIR/a project"
	UPSTREAM=$BATS_TEST_TMPDIR/upstream
	export CACHE_DIR=$BATS_TEST_TMPDIR/cache BASE=toy
	unset SERIES CONFIG GIT_URL MAKEFLAGS MAKELEVEL

	mkdir -p "$PROJECT"/{patches,kernels/toy} "$UPSTREAM"
	cp -r "$root/Makefile" "$root/scripts" "$PROJECT"
	echo toy >"$PROJECT/kernels/default"
	printf '%s\n' backpressure '*' >"$PROJECT/kernels/toy/stack"
	sed -i -E '/^(options|without) /d' "$PROJECT"/scripts/arch/*
	echo CONFIG_TOY=y >"$PROJECT/scripts/configs/plain.config"

	cp "$BATS_TEST_DIRNAME/toy.mk" "$UPSTREAM/Makefile"
	echo base >"$UPSTREAM/source"
	toy_git init -q
	toy_git add .
	toy_git commit -qm base
	printf 'url = %s\ncommit = %s\nmegabytes = 1\n' "$UPSTREAM" \
	       "$(toy_git rev-parse HEAD)" >"$PROJECT/kernels/toy/base"

	toy_patch one
	toy_patch two
	cd "$PROJECT" || return
}

# toy_patch WORD [NAME]: end the series with a patch that appends WORD to the source.
toy_patch()
{
	echo "$1" >>"$UPSTREAM/source"
	toy_git commit -qam "${2:-$1}"
	toy_git format-patch -1 --stdout >"$PROJECT/patches/${2:-$1}.patch"
	echo "${2:-$1}.patch" >>"$PROJECT/series"
}

# The words of the kernel that the project builds now.
toy_kernel()
{
	xargs <"$(scripts/kernel)/bzImage"
}

load project
