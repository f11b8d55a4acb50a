#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make refresh SERIES=all: a change reaches the series above, or nothing changes.

load toy

# series NAME NEEDS SED-SCRIPT: one more series, of one patch.
series()
{
	mkdir "patches/$1"
	echo "needs = $2" >"patches/$1/manifest"
	printf 'Toy\n\nA toy series.\n' >"patches/$1/cover-letter.txt"
	echo "$1.patch" >"patches/$1/series"
	sed -i "$3" "$UPSTREAM/source"
	toy_git commit -qam "$1"
	toy_git format-patch -1 --stdout | sed '0,/^---$/s//---\nv2: a note\n/' >"patches/$1/$1.patch"
}

# The source is: base one two a b c d middle e f top
setup()
{
	toy_setup
	export GIT_{AUTHOR,COMMITTER}_{NAME=Toy,EMAIL=toy@example.org} GIT_EDITOR=true
	toy_patch "$(printf '%s\n' a b c d e f)" letters
	series middle backpressure '/^d$/a middle'
	series top middle '/^f$/a top'
	make refresh SERIES=all
	before=$(snapshot series patches)
}

# change SERIES SED-SCRIPT: in its last commit.
change()
{
	make edit SERIES="$1"
	sed -i "$2" "edit/$1/source"
	git -C "edit/$1" commit -qa --amend --no-edit
}

words()
{
	SERIES=all toy_kernel | cut -d' ' -f4- | sed 's/ CONFIG.*//'
}

unchanged()
{
	diff <(echo "$before") <(snapshot series patches)
}

# resolve SERIES TEXT VERB
resolve()
{
	sed -i "/^<<<<<<</,/^>>>>>>>/c $2" "edit/$1/source"
	git -C "edit/$1" add -u
	git -C "edit/$1" "$3" --continue
}

@test "a change in the context of a series above is merged into it" {
	change backpressure 's/^b$/B/'
	make refresh SERIES=all
	[ "$(words)" = 'a B c d middle e f top' ]
	grep -x 'v2: a note' patches/middle/middle.patch
	SERIES=all scripts/refresh --check
	make edit SERIES=top
}

@test "that works after a refresh of the one series, even from an empty cache" {
	change backpressure 's/^b$/B/'
	make refresh SERIES=backpressure
	refused 'make refresh SERIES=all' make edit SERIES=top
	make clean-cache
	rm -rf edit/backpressure
	make refresh SERIES=all
	[ "$(words)" = 'a B c d middle e f top' ]
}

@test "that works for a patch file that was changed by other means" {
	git init -q
	git add series patches
	git commit -qm patches
	sed -i 's/^+b$/+B/' patches/letters.patch
	make clean-cache refresh SERIES=all
	[ "$(words)" = 'a B c d middle e f top' ]
}

@test "a conflict stops in an edit tree, writes nothing, and can be carried on" {
	change backpressure 's/^e$/E/'
	refused 'git -C edit/middle am --continue' make refresh SERIES=all
	unchanged
	refused 'under way in edit/middle' make refresh SERIES=all
	resolve middle 'MIDDLE\nE' am
	make refresh SERIES=all
	[ "$(words)" = 'a b c d MIDDLE E f top' ]
	grep -x 'v2: a note' patches/middle/middle.patch
	SERIES=all scripts/refresh --check
}

@test "a conflict that is given up comes again" {
	change backpressure 's/^e$/E/'
	refused conflicts make refresh SERIES=all
	git -C edit/middle am --abort
	refused conflicts make refresh SERIES=all
	unchanged
}

@test "a conflict marker that was committed is not written" {
	change backpressure 's/^e$/E/'
	refused conflicts make refresh SERIES=all
	git -C edit/middle add -u
	git -C edit/middle am --continue
	refused "the commit 'middle' in edit/middle has the conflict marker" make refresh SERIES=all
	unchanged
}

@test "any other target says once what an interrupt has left" {
	interrupt tee '*' make
	[ "$(grep -c '^Interrupted. Only out/ and the cache' said)" -eq 1 ]
}

@test "work on two series at once survives their conflict" {
	change middle 's/^a$/mine/'
	change backpressure 's/^e$/E/'
	refused 'git -C edit/middle rebase --continue' make refresh SERIES=all
	resolve middle 'middle\nE' rebase
	make refresh SERIES=all
	[ "$(words)" = 'mine b c d middle E f top' ]
}

@test "Ctrl-C leaves all of a refresh or none" {
	change backpressure 's/^b$/B/'
	git -C edit/backpressure commit -q --amend -m renamed
	interrupt git '*--3way*' make refresh SERIES=all
	grep '^Interrupted. No patch file was changed' said
	unchanged
	interrupt mv '*.new*' make refresh SERIES=all
	grep -x 'wrote series' said
	grep -x 0003-renamed.patch series
	[ "$(words)" = 'a B c d middle e f top' ]
	SERIES=all scripts/refresh --check
	make edit
}
