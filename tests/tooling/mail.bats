#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make mail. git's mail server here is a script that only leaves a mark.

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
	MAILS=out/mail/backpressure
	printf '#!/bin/sh\ntouch "%s"\n' "$BATS_TEST_TMPDIR/sent" >"$BATS_TEST_TMPDIR/server"
	chmod +x "$BATS_TEST_TMPDIR/server"
	git config --global sendemail.smtpServer "$BATS_TEST_TMPDIR/server"
}

teardown()
{
	[ ! -e "$BATS_TEST_TMPDIR/sent" ]
}

# commands TITLE: the indented lines under that title in the file "said".
commands()
{
	sed -n "/^$1/,/^\$/s/^  //p" said
}

@test "the maintainers are addressed, and nobody signs off unasked" {
	git config --global format.signOff true
	make mail >said 2>&1
	[ "$(grep -c '^Dry-OK' "$MAILS"/dry-run.log)" -eq 6 ]
	for address in netdev@vger.kernel.org $(sed -n \
		'/^TUN\/TAP DRIVER/,/^$/s/^M:.*<\(.*\)>/\1/p' "$K/MAINTAINERS"); do
		[ "$(grep -c "^Sendmail: .* $address" "$MAILS"/dry-run.log)" -eq 6 ]
	done
	[ "$(cat "$MAILS"/* | grep -c Signed-off-by)" -eq 0 ]
	grep 'no sign-off was added' said
	grep 'warning: Linux 7.3 already has' said
}

@test "V, RFC and SIGNOFF reach the mails only; the printed commands work" {
	git config --global user.name "$ODD_NAME"
	printf '%s\n\nNaïve.\n' "$ODD_SUBJECT" >cover-letter.txt
	before=$(snapshot series patches)
	make mail V=2 RFC=1 SIGNOFF=1 KDIR="$K" >said 2>&1
	[ "$(grep -c warning said)" -eq 0 ]
	grep -xF "  [RFC PATCH net-next v2 0/5] $ODD_SUBJECT" said
	[ "$(snapshot series patches)" = "$before" ]
	for file in "$MAILS"/v2-000[1-5]-*; do
		[ "$(grep -x -m1 -B1 -- --- "$file")" = \
		  "Signed-off-by: $ODD_NAME <tester@example.org>"$'\n---' ]
	done

	commands 'To send it with git' |
		sed 's/^git send-email/& --dry-run --confirm=never/' >git.sh
	[ "$(offline sh -e "$PROJECT/git.sh" | grep -c '^Dry-OK')" -eq 6 ]

	for b4 in /usr/bin/b4 "$B4_NEW"; do
		new_kernel
		rm -rf b4-out
		commands 'Or with b4' | sed -e "s,b4 \(prep\|send\),$b4 --offline-mode \1," \
			-e "s,mode send$,& --no-sign -o '$PROJECT/b4-out'," >b4.sh
		grep -e --no-sign b4.sh
		offline sh -e "$PROJECT/b4.sh" </dev/null
		[ "$(grep -l netdev@vger.kernel.org b4-out/* | wc -l)" -eq 6 ]
		subject=$(git mailinfo -k /dev/null /dev/null <b4-out/0000-* | grep ^Subject)
		[[ $subject == *RFC*net-next*"v2 0/5] $ODD_SUBJECT" ]]
	done
	[ -z "$(find "$BATS_TEST_TMPDIR" -name pwned)" ]
}

@test "a target tree that has the feature draws a warning; no old mail is left" {
	mkdir -p "$MAILS"
	touch "$MAILS"/v9-0001-old.patch
	echo '#define IFF_BACKPRESSURE 0x0080' >>"$K/include/uapi/linux/if_tun.h"
	make mail KDIR="$K" 2>&1 | grep 'warning: .* already has IFF_BACKPRESSURE'
	[ ! -e "$MAILS"/v9-0001-old.patch ]
}

@test "bad input is refused" {
	refused 'not a version' make mail V='2; touch pwned'
	refused "unknown RFC 'yes'" make mail RFC=yes
	refused "unknown SIGNOFF 'no'" make mail SIGNOFF=no
	refused 'one series' make mail SERIES=all
	refused 'not a Linux kernel' make mail KDIR=/
	git config --global --unset user.email
	refused 'who you are' make mail
	[ ! -e "$MAILS" ]
}
