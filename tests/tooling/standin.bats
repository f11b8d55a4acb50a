#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A series for one base that stands in for others there, and carries their tests.

load mini

TUNTAP=tools/testing/selftests/net/tuntap
EDIT=edit/steps

setup_file()
{
	mini_setup_file
}

# "steps" replaces the selftests on the base "mini". Its first patch carries all
# of their programs but tun_taildrop.
setup()
{
	mini_setup
	mkdir patches/steps
	echo 'needs = backpressure' >patches/steps/manifest
	sed -i '/^selftests/a steps replaces selftests' kernels/mini/stack
	printf 'Steps\n\nSome steps.\n' >patches/steps/cover-letter.txt
	make edit SERIES=steps
	git -C $EDIT sparse-checkout disable
	mkdir -p $EDIT/$TUNTAP
	mapfile -t programs < <(sed -n "s,^+++ b/$TUNTAP/\(.*\.c\)$,selftests/\1,p" \
				patches/selftests/*.patch | grep -v tun_taildrop)
	step one "${programs[@]}"
}

# step NAME FILE...
step()
{
	echo "# $1" >>$EDIT/Kbuild
	cp "${@:2}" $EDIT/$TUNTAP
	git -C $EDIT add -A
	git -C $EDIT commit -qm "$1"
}

@test "each patch carries its own programs, and all of them give the replaced series' files" {
	refused 'no patch of steps carries tun_taildrop.c' make refresh SERIES=steps
	step two selftests/tun_taildrop.c
	make refresh SERIES=steps
	[ "$(grep -l tun_taildrop patches/steps/*.patch)" = patches/steps/0002-two.patch ]
	new_kernel
	make apply KDIR="$K" SERIES=steps
	[ "$(git -C "$K" diff --name-only HEAD "$(git -C "$K" fetch -q \
		"$(echo "$CACHE_DIR"/bases/mini-*/git)" "$(SERIES=selftests scripts/tree)" &&
		echo FETCH_HEAD)")" = $'Kbuild\nMAINTAINERS' ]

	echo '/* new */' >>selftests/tun_taildrop.c
	refused 'stale: patches/steps/0002-two.patch' env SERIES=steps scripts/refresh --check
	make refresh SERIES=steps
	grep -xF '+/* new */' patches/steps/0002-two.patch
}

@test "an edit of a carried test is refused, not overwritten" {
	step two selftests/tun_taildrop.c
	echo '/* mine */' >>$EDIT/$TUNTAP/tun_taildrop.c
	git -C $EDIT commit -qa --amend --no-edit
	refused 'Make that change in selftests/' make refresh SERIES=steps
}

@test "the stand-in meets a need on its own base, and does not exist on another" {
	step two selftests/tun_taildrop.c
	make refresh SERIES=steps
	folders()
	{
		make -s list "$@" | cut -d/ -f2 | grep -v '\.patch$' | uniq | xargs
	}
	[ "$(folders SERIES=tun-controls)" = 'fixes-7.2 steps tun-controls' ]
	[ "$(folders SERIES=selftests)" = 'fixes-7.2 selftests' ]
	[[ $(folders SERIES=all) == *steps* && $(folders SERIES=all) != *selftests* ]]
	[ "$(folders SERIES=tun-controls BASE=net-next)" = 'selftests tun-controls' ]
	refused 'Add BASE=mini' make -s list SERIES=steps BASE=net-next
}
