#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make rebase, with the real patches.
# shellcheck disable=SC2016 # sed's $

load mini

DOC=Documentation/networking/tuntap.rst

setup_file()
{
	mini_setup_file
}

setup()
{
	mini_setup
	new_kernel
	export SERIES=backpressure
}

# change FILE SED-COMMAND
change()
{
	sed -i "$2" "$K/$1"
	git -C "$K" commit -qam "Change $1"
}

in_edit()
{
	git -C edit/rebase "$@"
}

@test "moved context is merged, and what is upstream is reported" {
	git -C "$K" am "$PROJECT"/patches/fixes-7.2/0001-*
	change include/uapi/linux/if_tun.h '/without carrier/s,$, /* moved */,'
	run make -s apply KDIR="$K" BRANCH=merged
	[[ $output == *"Merged three ways: $(patch_file 1)"*'Applied 7 patches'* ]]
	git -C "$K" checkout -q -
	run make -s rebase KDIR="$K"
	[[ $output == *'In the tree already: patches/fixes-7.2/0001-'* ]]
	[[ $output == *"Merged three ways: $(patch_file 1)"*'7 of 8 patches'* ]]
	make apply KDIR="$K"
	git -C "$K" diff --exit-code merged
	grep -q moved "$K/include/uapi/linux/if_tun.h"
	grep -q IFF_BACKPRESSURE "$K/include/uapi/linux/if_tun.h"
}

@test "a conflict stops in an edit tree, and its resolution serves only trees with that conflict" {
	change $DOC '1,$c rewritten'
	refused 'To resolve it: make rebase' make check KDIR="$K" CHECK=series
	refused "Resolve $DOC there" make rebase KDIR="$K"
	refused 'under way in edit/rebase' make rebase KDIR="$K"
	echo resolved >edit/rebase/$DOC
	in_edit add -u
	in_edit am --continue
	make rebase KDIR="$K"
	[[ ! -e edit/rebase && -f rebased/$(patch_file 5) ]]
	make check KDIR="$K" CHECK=series
	make apply KDIR="$K"
	[ "$(<"$K/$DOC")" = resolved ]
	make rebase KDIR="$K"
	grep -x +resolved "rebased/$(patch_file 5)"

	new_kernel
	make apply KDIR="$K"
	[ "$(git -C "$K" rev-parse 'HEAD^{tree}')" = "$(tree_of)" ]

	new_kernel
	change $DOC '1,$c other words'
	refused conflicts make check KDIR="$K" CHECK=series
	change $DOC '1,$c rewritten'
	run make -s rebase KDIR="$K"
	[[ $status -eq 0 && $output == *"Applied the copy in rebased/ of: $(patch_file 5)"* ]]
}

@test "a resolution with conflict markers is refused, and can be mended" {
	change $DOC '1,$c rewritten'
	refused "Resolve $DOC there" make rebase KDIR="$K"
	in_edit add -u
	in_edit am --continue
	refused "the resolution of $(patch_file 5) has the conflict marker" make rebase KDIR="$K"
	[ ! -e "rebased/$(patch_file 5)" ]
	echo resolved >edit/rebase/$DOC
	in_edit commit -qa --amend --no-edit
	make rebase KDIR="$K"
	sed -i 's/^+resolved/+>>>>>>> theirs/' "rebased/$(patch_file 5)"
	refused "rebased/$(patch_file 5) has the conflict marker" make apply KDIR="$K"
}

@test "a conflict that rerere knows is not asked again, and no backup is left to commit" {
	change $DOC '1,$c rewritten'
	refused "Resolve $DOC there" make rebase KDIR="$K"
	echo resolved >edit/rebase/$DOC
	in_edit add -u
	in_edit am --continue
	make rebase KDIR="$K"
	sed -i '0,/^$/s//\nMore words.\n/' "$(patch_file 5)"
	run make -s rebase KDIR="$K"
	[[ $status -eq 0 && $output == *"Resolved as you did before: $(patch_file 5)"* ]]
	[ "$(find rebased -type f)" = "rebased/$(patch_file 5)" ]
	grep -x 'More words.' "rebased/$(patch_file 5)"
	grep -x +resolved "edit/.replaced/rebased/$(patch_file 5)"
}

@test "an aborted conflict is opened again, and a patch can be dropped" {
	change $DOC '1,$c rewritten'
	refused "Resolve $DOC there" make rebase KDIR="$K"
	in_edit am --abort
	refused "Resolve $DOC there" make rebase KDIR="$K"
	in_edit am --skip
	in_edit commit --allow-empty -m upstream
	run make -s rebase KDIR="$K"
	[[ $output == *"In the tree already: $(patch_file 5)"* ]]
	run make apply KDIR="$K"
	[[ $output == *'Applied 7 patches'* ]]
}

@test "a tree that has the series needs nothing" {
	make apply KDIR="$K"
	run make -s rebase KDIR="$K"
	[[ $output == *'0 of 8 patches'* ]]
	refused 'Name its commits with RANGE' make bisect KDIR="$K"
}

@test "a patch as quilt saves it is not taken for an empty one" {
	sed -i '/^diff --git /d; /^index /d' "$(patch_file 1)"
	run make apply KDIR="$K"
	[[ $output == *'Applied 8 patches'* ]]
}
