#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A patch gives the same result however it was saved.
# shellcheck disable=SC2016 # perl's own variable

load toy

PATCH=patches/two.patch
FORMS='base64 quoted_printable crlf bom latin1 base64_crlf'

setup()
{
	toy_setup
	export GIT_{AUTHOR,COMMITTER}_{NAME=Toy,EMAIL=toy@example.org} SOURCE_DATE_EPOCH=1
	printf 'Toy\n\nA toy series.\n' >cover-letter.txt
	sed -i -e '0,/^---$/s//Why = this.\n---\nv2: naïve\n/' -e '0,/^Date/s//Cc: a@example.org\n&/' \
	    -e 's/^+two/& = 2/' "$PATCH"
	make refresh
	cp "$PATCH" clean
}

# encoded NAME COMMAND...
encoded()
{
	sed '/^$/Q; /^\(MIME\|Content\)-/d' clean
	printf '%s\n' 'MIME-Version: 1.0' 'Content-Type: text/plain; charset=UTF-8' \
	       "Content-Transfer-Encoding: $1" ''
	sed '1,/^$/d' clean | "${@:2}"
}

save_base64() { encoded base64 base64; }
save_quoted_printable() { encoded quoted-printable perl -MMIME::QuotedPrint -0777 -pe '$_ = encode_qp($_)'; }
save_crlf() { sed 's/$/\r/' clean; }
save_bom() { printf '\xef\xbb\xbf'; cat clean; }
save_latin1() { iconv -f UTF-8 -t ISO-8859-1 clean; }
save_base64_crlf() { encoded base64 sh -c "sed 's/\$/\r/' | base64"; }

@test "the tree, the mbox and the refreshed file are those of the clean patch" {
	tree=$(scripts/tree)
	make mbox
	mv out/backpressure.mbox clean.mbox
	for form in $FORMS; do
		echo "$form"
		"save_$form" >"$PATCH"
		run cmp -s clean "$PATCH"
		[ "$status" -eq 1 ]
		[ "$(scripts/tree)" = "$tree" ]
		make mbox
		diff clean.mbox out/backpressure.mbox
		make refresh
		diff clean "$PATCH"
	done
}

@test "an edit is never lost" {
	for form in $FORMS; do
		"save_$form" >"$PATCH"
		make edit
		echo "$form" >>edit/backpressure/source
		git -C edit/backpressure commit -qa --amend --no-edit
		make refresh
		[ "$(toy_kernel)" = "base one two = 2 $form CONFIG_TOY=y" ]
		grep -x 'v2: naïve' "$PATCH"
		grep -x 'Cc: a@example.org' "$PATCH"
	done
}

@test "a file that is not one mail is named" {
	cat clean clean >"$PATCH"
	refused "$PATCH does not hold exactly one mail" make refresh
	iconv -f UTF-8 -t UTF-16 clean >"$PATCH"
	refused "$PATCH lacks a From" make refresh
}

@test "a clone with core.autocrlf=true works" {
	cp "$BATS_TEST_DIRNAME/../../.gitattributes" .
	git init -q
	git add Makefile .gitattributes scripts series kernels patches
	git commit -qm project
	git clone -q -c core.autocrlf=true . ../clone
	cd ../clone
	[ "$(toy_kernel)" = 'base one two = 2 CONFIG_TOY=y' ]
}

@test "a subject is not doubled by what a mail program or a person put before it" {
	make mbox
	mv out/backpressure.mbox clean.mbox
	for prefix in 'Subject: ' '[PATCH net-next v2 0/2] ' 'Subject: [RFC PATCH] ' 'Fwd: [PATCH] '; do
		printf '%sToy\n\nA toy series.\n' "$prefix" >cover-letter.txt
		make mbox
		diff clean.mbox out/backpressure.mbox
	done
	for subject in 'Fwd: [PATCH] two' 'FW: Re: [PATCH v2 2/2]\n two' '=?UTF-8?q?Fwd=3A_=5BPATCH=5D_two?='; do
		sed "s,^Subject: .*,Subject: $subject," clean >"$PATCH"
		make mbox
		diff clean.mbox out/backpressure.mbox
		make refresh
		diff clean "$PATCH"
	done
}

@test "a patch needs no last newline" {
	tree=$(scripts/tree)
	printf %s "$(<clean)" >"$PATCH"
	[ "$(scripts/tree)" = "$tree" ]
}

@test "a patch with no diff, half a diff or expanded tabs is named as that" {
	sed '/^diff --git/,$d' clean >"$PATCH"
	refused "$PATCH has no whole diff" make mbox
	refused "$PATCH has no whole diff" make refresh
	sed '/^+two/,$d' clean >"$PATCH"
	refused "$PATCH has no whole diff" make mbox
	cp clean "$PATCH"
	printf '\tone;\n' >"$UPSTREAM/a.c"
	toy_git add a.c
	toy_patch three
	printf '\ttwo;\n' >>"$UPSTREAM/a.c"
	toy_git commit -qam four
	toy_git format-patch -1 --stdout | expand >patches/four.patch
	echo four.patch >>series
	sed -i 's/^ two$/& = 2/' patches/three.patch
	refused 'patches/four.patch has spaces where C has tabs' make mbox
	refused 'patches/four.patch has spaces where C has tabs' make refresh
}

@test "a no-break space is a space" {
	echo 'tree = net' >patches/manifest
	make mbox
	mv out/backpressure.mbox clean.mbox
	printf 'tree\xc2\xa0=\xe2\x80\xafnet\xc2\xa0\n' >patches/manifest
	sed -i 's/$/\xc2\xa0/' series cover-letter.txt
	make mbox
	diff clean.mbox out/backpressure.mbox
}
