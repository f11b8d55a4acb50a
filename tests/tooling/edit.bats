#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# slow
# make edit and make refresh.
# shellcheck disable=SC2030,SC2031 # each test has its own "before"

load mini

setup_file()
{
	mini_setup_file
}

setup()
{
	mini_setup
	export SERIES=backpressure
	E=edit/backpressure
	before=$(snapshot series patches)
}

unchanged()
{
	diff <(echo "$before") <(snapshot series patches)
}

# Change tun.c in the last commit.
amend()
{
	echo "/* $1 */" >>"$E"/drivers/net/tun.c
	git -C "$E" commit -qa --amend --no-edit
}

@test "a refresh changes no byte of any series, on the real bases" {
	in_real 'SERIES=all scripts/refresh --check'
}

@test "--check names a patch whose line numbers are stale, and writes nothing" {
	sed -i '0,/^@@ -[0-9]*/s//&1/' "$(patch_file 2)"
	stale=$(snapshot series patches)
	refused "stale: $(patch_file 2)" scripts/refresh --check
	[ "$(snapshot series patches)" = "$stale" ]
	make refresh
	scripts/refresh --check
}

@test "edit and refresh keep every byte, whatever git's configuration" {
	printf '\xef\xbb\xbf# top\r\n\r\n%s' "$(sed 's/$/ -p1 # why\r/' series)" >series.new
	mv series.new series
	sed -i -e '0,/^---$/s//---\nv2: a note\n/' \
	    -e '0,/^Date: /s//Cc: a@example.org\n&/' patches/0001-*
	before=$(snapshot series patches)
	make edit
	[ "$(git -C "$E" rev-list --count start..)" -eq 5 ]
	git -C "$E" rebase -q --force-rebase start
	for setting in diff.noprefix=true diff.context=1 diff.algorithm=patience \
		format.signOff=true format.subjectPrefix=X core.abbrev=20 color.ui=always; do
		git config --global "${setting%=*}" "${setting#*=}"
		git -C "$E" config "${setting%=*}" "${setting#*=}"
	done
	GIT_DIFF_OPTS=-u9 make refresh
	unchanged
}

@test "an edit reaches its patch alone, and can be repeated" {
	make edit
	amend one
	make refresh
	amend two
	make refresh
	[ "$(tree_of)" = "$(git -C "$E" rev-parse 'HEAD^{tree}')" ]
	[ "$(diff <(echo "$before") <(snapshot series patches) | grep -c '^>')" -eq 1 ]
	grep -qF '+/* two */' "$(patch_file 5)"
}

@test "comments, notes and headers follow a reworded patch; odd text stays text" {
	last=$(patch_file 5)
	sed -i -e '0,/^---$/s//---\nv2: a note\n/' \
	    -e '0,/^Date: /s//Cc: a@example.org\n&/' "$last"
	sed -i -e '1i# top' -e '5s/.*/# above\n& -p1 # beside/' series
	make edit
	git -C "$E" commit -q --amend --author="$ODD_NAME <z@example.org>" \
		-m "$ODD_SUBJECT" -m "$(git -C "$E" log -1 --format=%b)"
	echo new >"$E"/include/new.h
	git -C "$E" add include
	git -C "$E" commit -qm 'tun: add a file' --author="$QUOTED_NAME <z@example.org>"
	make refresh

	[ ! -e "$last" ]
	[ "$(sed -n '1p; 6p; 8p' series)" = $'# top\n# above\n0006-tun-add-a-file.patch' ]
	grep -x '0005-tun-it-s-.*patch -p1 # beside' series
	grep -x 'v2: a note' patches/0005-*
	grep -x 'Cc: a@example.org' patches/0005-*
	rm -rf edit
	make edit
	[ "$(git -C "$E" log -1 --format='%an|%s' HEAD~)" = "$ODD_NAME|$ODD_SUBJECT" ]
	[ "$(git -C "$E" log -1 --format=%an)" = "$QUOTED_NAME" ]
	[ -z "$(find "$BATS_TEST_TMPDIR" -name pwned)" ]
}

@test "a dropped patch goes, and its comments stay" {
	last=$(patch_file 5)
	sed -i '5s/.*/# above\n& # beside/' series
	make edit
	git -C "$E" reset -q --hard HEAD~
	make refresh
	[ ! -e "$last" ]
	[ "$(sed 1,4d series)" = $'# above\n# beside' ]
}

@test "work that is not refreshed is never overwritten" {
	make edit
	echo mine >"$E"/include/untracked.h
	refused untracked.h make edit
	refused untracked.h make refresh
	rm "$E"/include/untracked.h
	echo mine >>"$E"/drivers/net/tun.c
	refused drivers/net/tun.c make edit
	git -C "$E" commit -qam 'tun: mine'
	refused 'not been refreshed' make edit
	GIT_SEQUENCE_EDITOR='sed -i 1s/pick/edit/' git -C "$E" rebase -qi start
	refused 'under way' make edit
	refused 'under way' make refresh
	git -C "$E" rebase --abort
	[ "$(tail -n 1 "$E"/drivers/net/tun.c)" = mine ]
	unchanged
}

@test "a patch that changed on disk is never overwritten" {
	make edit
	sed -i 's/^Assisted-by/By hand.\n\n&/' "$(patch_file 1)"
	before=$(snapshot series patches)
	make refresh
	amend mine
	refused 'both edit/backpressure and the patch files' make refresh
	unchanged

	git -C "$E" branch mine
	git -C "$E" reset -q --hard refreshed
	make edit
	git -C "$E" reset -q --hard HEAD~
	git -C "$E" cherry-pick mine
	make refresh
	grep -x 'By hand.' "$(patch_file 1)"
	grep -F '/* mine */' "$(patch_file 5)"
}

@test "refresh refuses commits that a patch file cannot hold" {
	make edit
	git -C "$E" commit -q --allow-empty -m 'tun: nothing'
	refused 'is empty' make refresh
	amend more
	git -C "$E" commit -q --amend -m 'fixup! tun: x'
	refused autosquash make refresh
	git -C "$E" commit -q --amend -m '[tag] tun: x'
	refused 'would lose' make refresh
	git -C "$E" commit -q --amend -m 'tun: x' -m 'diff -u shows it' -m 'More.'
	refused 'would lose' make refresh
	git -C "$E" reset -q --hard start~
	refused "below the tag" make refresh
	unchanged
}

@test "work survives clean and clean-cache, and shares no file" {
	export CACHE_DIR=$BATS_TEST_TMPDIR/cache
	make edit
	amend mine
	[ -z "$(find edit -type f -links +1)" ]
	make clean clean-cache
	git -C "$E" fsck --no-dangling
	make refresh
	grep -F '/* mine */' "$(patch_file 5)"
}

@test "a new series starts from an empty folder" {
	mkdir patches/new
	echo 'needs = backpressure' >patches/new/manifest
	make edit SERIES=new
	echo new >>edit/new/drivers/net/tun.c
	git -C edit/new commit -qam 'tun: new'
	make refresh SERIES=new
	[ "$(cat patches/new/series)" = 0001-tun-new.patch ]
	grep -x '+new' patches/new/0001-tun-new.patch
}
