#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Copies of patches for an older base: choosing them, drift, and merging.

load toy

COPY=kernels/old/backpressure/one.patch

# toy_base NAME: commit $UPSTREAM as it is, and pin that.
toy_base()
{
	toy_git commit -qam "$1"
	mkdir -p "kernels/$1"
	printf 'url = %s\ncommit = %s\nmegabytes = 1\n' "$UPSTREAM" \
	       "$(toy_git rev-parse HEAD)" >"kernels/$1/base"
}

# write_series ONE TWO: each patch is a sed script for the source of "toy".
write_series()
{
	local name

	toy_git checkout -q --detach toy
	for name in one two; do
		sed -i "$1" "$UPSTREAM/source"
		toy_git commit -qam "$name" -m "Why $name." --date='@1700000000 +0000'
		toy_git format-patch -1 --stdout --zero-commit --no-signature \
			>"patches/$name.patch"
		shift
	done
}

commit()
{
	git add -A
	git -c user.name=Toy -c user.email=toy@example.org commit -qm step
}

# Line 8 is in the context of the first patch, and differs on the base "old".
setup()
{
	toy_setup
	seq 40 >"$UPSTREAM/source"
	toy_base toy
	toy_git tag toy
	sed -i 's/^8$/eight/' "$UPSTREAM/source"
	toy_base old
	toy_git tag old
	printf '%s\n' 'follows = toy' 'backport = yes' >>kernels/old/base
	echo backpressure >kernels/old/stack
	write_series '10a one' '30a two'
	printf 'Toy\n\nA toy series.\n' >cover-letter.txt
	printf '%s\n' /out/ /edit/ /mbox/ >.gitignore
	git init -q
}

# The lines of the patched old base that are not numbers.
old_words()
{
	BASE=old toy_kernel | tr ' ' '\n' | grep '^[a-z]' | xargs
}

@test "only a patch that does not apply is copied, and only its base uses the copy" {
	refused "make backport BASE=old" make BASE=old
	make backport
	[ "$(find kernels -name '*.patch')" = "$COPY" ]
	grep -xF '[ Linux old: only the context differs. ]' "$COPY"
	[ "$(make -s list BASE=old | xargs)" = "$COPY patches/two.patch" ]
	[ "$(make -s list | xargs)" = "patches/one.patch patches/two.patch" ]
	[ "$(old_words)" = "eight one two" ]
	BASE=old scripts/refresh --check

	make mbox BASE=old
	grep -F '[PATCH old.y 1/2] one' out/backpressure-old.mbox
	[ "$(grep -c '^base-commit' out/backpressure-old.mbox)" -eq 0 ]
	refused 'not posted' make mail BASE=old
}

@test "a base takes only the series that it supports" {
	mkdir patches/extra
	touch patches/extra/{a.patch,cover-letter.txt}
	echo a.patch >patches/extra/series
	[ "$(make -s list SERIES=all | wc -l)" -eq 3 ]
	[ "$(make -s list SERIES=all BASE=old | wc -l)" -eq 2 ]
	refused 'extra is not available for Linux old' make test SERIES=extra BASE=old
	refused 'extra is not available for Linux old' make edit SERIES=extra BASE=old
}

@test "a changed original is drift, and a moved one is not" {
	make backport
	sed -i 's/^@@ -8,6 +8,7/@@ -9,6 +9,7/' patches/one.patch
	grep '^@@ -9' patches/one.patch
	scripts/check-backports --drift
	write_series '10a uno' '30a two'
	refused "$COPY: its original has changed" scripts/check-backports --drift
	refused drifted make mbox BASE=old
	BASE=old refused 'git has no commit' scripts/refresh --check
	refused 'git has no commit' make backport
}

@test "a copy without an original, a true note or the original's message is at fault" {
	make backport
	commit
	sed -i 's/^+one$/+other/' "$COPY"
	refused 'start its message with what differs' scripts/check-backports --drift
	git checkout -q kernels
	sed -i 's/^Why one/Why not/' "$COPY"
	refused "not the original's" scripts/check-backports --drift
	mv "$COPY" "${COPY%/*}/gone.patch"
	refused 'there is no patches/gone.patch' scripts/check-backports --drift
}

@test "an edit on the old base writes a copy, which outlives a change of the original" {
	make backport
	make edit BASE=old
	echo adapted >>edit/backpressure/source
	amend=(git -C edit/backpressure -c user.name=Toy -c user.email=toy@example.org
	       commit -qa --amend -m two)
	"${amend[@]}" -m 'Another reason.'
	refused 'A copy adds only a first paragraph' make refresh BASE=old
	"${amend[@]}" -m '[ Linux old: adapted. ]' -m 'Why two.'
	cp -r patches "$BATS_TEST_TMPDIR"
	make refresh BASE=old
	diff -r patches "$BATS_TEST_TMPDIR/patches"
	commit

	write_series '10a uno' '30a dos'
	make backport
	[ "$(old_words)" = "eight uno dos adapted" ]
	grep -xF '[ Linux old: adapted. ]' "${COPY%/*}/two.patch"
}

@test "a conflict is resolved once, in the file that is named" {
	write_series '10a one' '6a two'
	make backport
	commit
	write_series $'10a one\n8a near' '6a two'
	refused 'conflicts on Linux old, in edit/backpressure' make backport
	sed -i '/^<<<<<<</,/^>>>>>>>/c eight\nnear' edit/backpressure/source
	git -C edit/backpressure add -u
	git -C edit/backpressure -c user.name=Toy -c user.email=toy@example.org am --continue
	make backport
	[ "$(old_words)" = "two eight near one" ]
}

@test "a refresh of all series reaches the copies, with no commit in between" {
	make backport
	make edit
	git -C edit/backpressure reset -q --hard HEAD~
	sed -i 's/^one$/uno/' edit/backpressure/source
	git -C edit/backpressure -c user.name=Toy -c user.email=toy@example.org \
		commit -qa --amend -m uno -m 'Why uno.'
	make refresh SERIES=backpressure
	make refresh SERIES=all
	[ "$(ls "${COPY%/*}")" = 0001-uno.patch ]
	[ "$(old_words)" = "eight uno" ]
}

@test "what an old base lacks goes underneath, and spares the copy" {
	make backport
	mkdir kernels/old/lacks
	touch kernels/old/lacks/series
	sed -i '1i lacks always' kernels/old/stack
	make edit BASE=old SERIES=lacks
	sed -i 's/^eight$/8/' edit/lacks/source
	git -C edit/lacks -c user.name=Toy -c user.email=toy@example.org commit -qam 'Count in digits'
	make backport
	[ "$(make -s list BASE=old | xargs)" = \
	  "kernels/old/lacks/0001-Count-in-digits.patch patches/one.patch patches/two.patch" ]
	make mbox BASE=old
	grep -F '[PATCH old.y 1/3] Count in digits' out/backpressure-old.mbox
}

@test "a copy that is no longer needed goes away" {
	make backport
	commit
	write_series '20a one' '30a two'
	make backport
	[ ! -e "$COPY" ]
	[ "$(old_words)" = "eight one two" ]
}

@test "the tarball is reproducible, has one folder, and works without git" {
	make backport
	echo 2.5 >VERSION
	commit
	touch untracked
	first=$(CACHE_DIR=$BATS_TEST_TMPDIR/empty scripts/dist)
	[ ! -e "$BATS_TEST_TMPDIR/empty/bases" ]
	[ "$(tar -tf "$first" | cut -d/ -f1 | sort -u)" = tun-backpressure-2.5 ]
	tar -xf "$first" -C "$BATS_TEST_TMPDIR"
	cd "$BATS_TEST_TMPDIR/tun-backpressure-2.5"
	[ "$(echo mbox/*)" = "$(echo mbox/{all-{old,toy},backpressure{-old,-toy,}}.mbox)" ]
	[[ ! -e untracked && ! -e .git ]]
	toy_git checkout -q --detach old
	toy_git am --empty=drop "$PWD/mbox/backpressure-old.mbox"
	[ "$(grep '^[a-z]' "$UPSTREAM/source" | xargs)" = "eight one two" ]
	[ "$(old_words)" = "eight one two" ]

	chmod -R go= .
	cmp "$first" "$(umask 077; TZ=Asia/Tokyo V=3 scripts/dist)"
	echo 'one; two' >VERSION
	refused "VERSION holds 'one; two'" make dist
}
