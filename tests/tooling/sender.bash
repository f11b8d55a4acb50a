# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of make mail share, on the base "mini". git's mail server here
# is a script that only leaves a mark.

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
	printf '#!/bin/sh\ntouch "%s"\n' "$BATS_TEST_TMPDIR/sent" >"$BATS_TEST_TMPDIR/server"
	chmod +x "$BATS_TEST_TMPDIR/server"
	git config --global sendemail.smtpServer "$BATS_TEST_TMPDIR/server"
}

teardown()
{
	[ ! -e "$BATS_TEST_TMPDIR/sent" ]
}

# Give the kernel a short MAINTAINERS, which is quick to read, and publish that.
# Post the series "small" for it.
small_kernel()
{
	printf '%s\n' 'NET' $'M:\tMain Tainer <main@example.org>' $'L:\tlist@example.org' \
	       $'S:\tMaintained' $'F:\tnet/' '' 'OTHER' $'L:\tother@example.org' \
	       $'S:\tOdd Fixes' $'F:\tother/' >"$K/MAINTAINERS"
	git -C "$K" commit -qam 'Shorten MAINTAINERS'
	git -C "$K" update-ref refs/remotes/origin/main HEAD
	export KDIR=$K SERIES=small
	MAILS=out/mail/small
}

# add_patch SERIES FILE [TRAILERS]: a patch by the project, which adds that file.
add_patch()
{
	local dir=patches/$1 name=${2##*/}

	mkdir -p "$dir"
	[ -e "$dir/series" ] || printf 'net: %s\n\nWhy, by an LLM.\n' "$1" >"$dir/cover-letter.txt"
	printf '%s\n' 'From: The Project <project@example.org>' 'Date: Fri, 25 Dec 2026 07:00:00 +0000' \
	       "Subject: [PATCH] net: add $name" '' 'Because.' '' "${3:-Assisted-by: LLM}" --- \
	       "diff --git a/$2 b/$2" 'new file mode 100644' '--- /dev/null' "+++ b/$2" \
	       '@@ -0,0 +1 @@' "+$name" >"$dir/$name.patch"
	echo "$name.patch" >>"$dir/series"
}

# reply NUMBER TEXT: to that mail of the first version.
reply()
{
	local mail=("$MAILS/000$1"-*)

	printf '%s\n' 'From mboxrd@z Thu Jan  1 00:00:00 1970' 'From: Zoë Reader <zoe@example.org>' \
	       'Date: Sat, 26 Dec 2026 07:00:00 +0000' "Message-Id: <reply-$1@example.org>" \
	       'Content-Type: text/plain; charset=UTF-8'
	sed -n -e '/^$/q' -e 's/^Subject:/& Re:/p' -e 's/^Message-Id:/In-Reply-To:/p' "${mail[0]}"
	printf '\n> Reviewed-by: Quoted <quoted@example.org>\n\n%s: Zoë Reader <zoe@example.org>\n\n' "$2"
}

# commands TITLE: the indented lines under that title in the file "said".
commands()
{
	sed -n "/^$1/,/^\$/s/^  //p" said
}

# by_b4 B4: follow the printed commands in the kernel, with b4-out/ for the server.
by_b4()
{
	rm -rf b4-out
	commands 'Or with b4' | sed -e "s,b4 \(prep\|send\),$1 --offline-mode \1," \
		-e "s,mode send.*,& -o '$PROJECT/b4-out'," >b4.sh
	grep " send .*-o " b4.sh
	offline sh -e "$PROJECT/b4.sh" </dev/null
}

# Everybody whom the dry run would have mailed, and how often.
recipients()
{
	grep '^Sendmail: ' "$MAILS/dry-run.log" | grep -oE '[^ ]+@[^ ]+' | sort | uniq -c | xargs
}

lacks()
{
	! grep "$@"
}
