#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# slow
# make check and make lint: plant a fault, and see it caught and named.
# These use the real base and the real tools, through the usual cache.
# shellcheck disable=SC2016,SC2030,SC2031 # literal $; each test is a subshell

setup_file()
{
	cd "$BATS_TEST_DIRNAME/../.." || return
	unset BASE SERIES CONFIG PATCH CHECK SPARSE KDIR
	# Planted patches go on top of the base's prerequisites.
	START=$(scripts/tree patches/fixes-7.2/*.patch)
	REPOSITORY=$(bash -c '. scripts/lib/start.sh; start; echo "$BASE_DIR/git"')
	export START REPOSITORY
}

setup()
{
	local source=$BATS_TEST_DIRNAME/../..

	mkdir "$BATS_TEST_TMPDIR/a project"
	cp -a "$source"/{Makefile,kernels,scripts,series,patches} "$BATS_TEST_TMPDIR/a project"
	cd "$BATS_TEST_TMPDIR/a project" || return
	export GIT_DIR=$REPOSITORY GIT_INDEX_FILE=$BATS_TEST_TMPDIR/index
	export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
	export GIT_{AUTHOR,COMMITTER}_{NAME=Test,EMAIL=test@example.org}
	export GIT_{AUTHOR,COMMITTER}_DATE='@1000000000 +0000'
	HEAD=$START
	git read-tree "$HEAD"
	mkdir patches/planted
	printf 'net: plant faults\n\nFor a test.\n' >patches/planted/cover-letter.txt
	export SERIES=planted
}

# put FILE [MODE]: stage standard input.
put()
{
	git update-index --add --cacheinfo \
	    "${2:-100644},$(git hash-object -w --stdin),$1"
}

# edit FILE SED-ARGUMENT...
edit()
{
	git cat-file blob ":$1" | sed "${@:2}" | put "$1"
}

# commit [SUBJECT [BODY]]: add what is staged to the series.
commit()
{
	local name=$((++COUNT)).patch

	HEAD=$(git commit-tree -p "$HEAD" -m "${1:-net: plant a fault}" \
		   -m "${2:-This is for a test.}" "$(git write-tree)")
	git format-patch -1 -N --stdout --zero-commit --no-signature "$HEAD" \
	    >"patches/planted/$name"
	echo "$name" >>patches/planted/series
}

# driver LINE...: stage a small driver, which is quick to check.
driver()
{
	printf '%b\n' '// SPDX-License-Identifier: GPL-2.0' \
	       '#include <linux/types.h>' '' "$@" | put drivers/net/planted.c
}

# function_of STATEMENT...: stage a driver of one function.
function_of()
{
	driver 'u64 planted(u64 a, u32 b, int __user *p);' '' \
	       'u64 planted(u64 a, u32 b, int __user *p)' '{' "${@/#/\\t}" '}'
}

says()
{
	local text

	for text; do
		[[ $output = *"$text"* ]] ||
			{ printf 'no "%s" in:\n%s\n' "$text" "$output"; return 1; }
	done
}

# caught CHECK TEXT...: the check fails on the last patch, with these findings.
caught()
{
	run make -s check CHECK="$1" PATCH="$COUNT" KDIR="${kdir:-}"
	says "Patch $COUNT fails $1" '0 passed, 1 failed'
	[ "$status" -ne 0 ]
	output=$(<"out/check-${LABEL:-7.2}-planted-$COUNT-$1.tap")
	says "not ok 1 patch $COUNT $1" "${@:2}"
}

clean()
{
	run make -s check CHECK="$1" PATCH="$COUNT" KDIR="${kdir:-}"
	says '1 passed, 0 failed'
	[ "$status" -eq 0 ]
	[[ $(cat out/logs/check-*/*.log) != *'command not found'* ]]
}

# hide PROGRAM: set PATH to all that it has now but this.
hide()
{
	local bin=$BATS_TEST_TMPDIR/bin

	[ -d "$bin" ] || cp -rs /usr/bin "$bin"
	cp -sn /usr/bin/{spatch,codespell,shellcheck,ocamlopt,python3} "$bin"
	rm "$bin/$1"
	HIDDEN=$bin
}

@test "checkpatch: style, 80 columns and spelling" {
	function_of 'return a+b; /* aboslute */' "/* $(printf 'x %.0s' {1..36})*/"
	commit
	caught checkpatch CHECK:SPACING TYPO_SPELLING LONG_LINE
}

@test "checkpatch: allows no sign-off and Assisted-by: LLM, but no other tag" {
	function_of 'return a;'
	commit '' $'For a test.\n\nAssisted-by: LLM'
	clean checkpatch
	function_of 'return b;'
	commit '' $'For a test.\n\nAssisted-by: something'
	caught checkpatch BAD_SIGN_OFF
}

@test "gcc: a W=1 warning is new once, even if it moves" {
	function_of 'int unread;' '' 'unread = b;' 'return a;'
	commit
	caught gcc drivers/net/planted.c: unused-but-set-variable
	edit drivers/net/planted.c '2a /* One line down */'
	commit
	clean gcc
}

@test "gcc: code that does not compile never passes as old" {
	function_of 'return undeclared;'
	commit
	edit drivers/net/planted.c '2a /* One line down */'
	commit
	caught gcc 'could not finish' undeclared
}

@test "sparse: a user pointer is dereferenced" {
	function_of 'return *p;'
	commit
	caught sparse drivers/net/planted.c: 'dereference of noderef'
}

@test "sparse: one that is too old or missing is a failure" {
	local old=$BATS_TEST_TMPDIR/old

	function_of 'return a;'
	commit
	# What Debian 12's says, before it exits with 0.
	printf '#!/bin/sh\necho "x.c:3:9: error: Expected ; at end of statement" >&2\n' >"$old"
	chmod +x "$old"
	SPARSE=$old caught sparse 'is too old'
	cp "$old" .
	SPARSE=./old caught sparse 'cannot run'
	SPARSE=$PWD/none caught sparse 'is missing'
}

@test "coccinelle: a rule in Python, one in OCaml, and a type from a header" {
	function_of 'int *q = (int *)a;' '' 'if (q == 0)' '\treturn b;;' \
		    'ulong n;' 'n = planted(a, b, p);' 'if (n < 0)' '\treturn 0;' 'return a;'
	commit
	caught coccinelle 'drivers/net/planted.c:11' 'Unneeded semicolon' badzero.cocci \
	       unsigned_lesser_than_zero
}

@test "coccinelle: the functions that a patch bears on are read, on their own lines" {
	f() { printf 'int %s(void)\n{\n\treturn %s;\n}\n\n' "$@"; }
	{ printf 'int size;\n\n'; f named 1 helper 2 changed 'helper()' caller 'changed()' \
		user size other 3; } >old
	sed 's/^int size/long size/; s/return helper()/& +\n\t       named()/' old >new
	diff -U0 old new >changes || true
	awk -f scripts/checks/functions.awk changes old new
	for side in old new; do
		[ "$(diff $side $side.cut | grep '^<' | xargs)" = '< int other(void) < { < return 3; < }' ]
		[ "$(wc -l <$side)" -eq "$(wc -l <$side.cut)" ]
	done
}

@test "kernel-doc: a parameter is not described" {
	driver '/**' ' * planted - do nothing' ' */' 'void planted(int count)' '{' '}'
	commit
	caught kernel-doc drivers/net/planted.c: "'count' not described"
}

@test "source: inline, module_param, __free, dev_hold and a static function in a header" {
	driver 'module_param(knob, int, 0);' 'static inline void f(void)' '{' \
	       '\tvoid *p __free(kfree) = NULL;' '\tdev_hold(p);' '\tnetdev_put(p, p);' '}'
	printf 'static int g(void)\n{\n}\n' | put include/linux/planted.h
	commit
	caught source 'planted.c:4: no new module param' 'planted.c:5: no inline' \
	       'planted.c:7: no __free' 'planted.c:8: deprecated' 'planted.h:1: a static function'
	[[ $output != *planted.c:9* ]]
}

@test "locals: trading one fault for another is caught" {
	function_of 'int i;' 'long first;' '' 'return a;'
	commit
	function_of 'long first;' 'int i;' '' 'if (a) {' '\tint j;' \
		    '\tstruct page *second = NULL;' '}' 'return a;'
	commit
	caught locals 'planted.c:13: declare the longest line first: struct page'
	[[ $output != *first\;* ]]
}

@test "series: the subject, the tags and the cover letter" {
	function_of 'return a;'
	commit 'Plant a fault' 'Fixes: 1234 something'
	printf 'net: aboslute\nno blank line\n' >patches/planted/cover-letter.txt
	caught series 'names no subsystem' 'no description' 'malformed tag' \
	       'a blank line' 'absolute'
	echo 'tree = net' >patches/planted/manifest
	sed -i '/^Fixes:/d' patches/planted/1.patch
	caught series 'a series for net needs a Fixes: tag'
}

@test "fixes, signoff, recipients: against KDIR and a prepared posting, or not at all" {
	local kdir=$BATS_TEST_TMPDIR/linux id

	kgit() { env -u GIT_DIR -u GIT_INDEX_FILE git -C "$kdir" "$@"; }
	mkdir -p "$kdir/scripts" out/mail/planted
	git cat-file blob :scripts/get_maintainer.pl >"$kdir/scripts/get_maintainer.pl"
	printf 'ALL\nL:\tlist@example.org\nF:\t*\n' | tee "$kdir/Kbuild" >"$kdir/MAINTAINERS"
	kgit init -q
	kgit add .
	kgit commit -q --author='A <author@example.org>' -m 'net: break'
	id=$(kgit rev-parse --short=12 HEAD)
	echo 1 | put planted
	commit '' "$(printf 'Fixes: %s ("net: %s")\n' "$id" break "$id" other 123456789abc none)"
	for name in fixes signoff; do
		run make -s check CHECK=$name
		says "Not checked, $name: " '0 passed, 0 failed'
	done

	# A cache of its own, as the tree is copied there.
	export CACHE_DIR=$BATS_TEST_TMPDIR/cache
	sed -i /^fixes-7.2/d kernels/7.2/stack
	LABEL=kdir
	caught fixes "$id has another subject" '("net: none") is not in the history'
	[ "$(grep -c '^#   ' <<<"$output")" -eq 2 ]
	cp patches/planted/1.patch out/mail/planted
	caught signoff 'test@example.org, has not signed off'
	caught recipients 'list@example.org gets no copy' 'author@example.org gets no copy'
	sed -i -e '1a To: list@example.org,\n A <Author@example.org>' \
	    -e 's/^---$/Signed-off-by: Test <test@example.org>\n&/' out/mail/planted/1.patch
	clean signoff
	clean recipients
}

@test "build-tests: a warning through a header, and a program that is only listed" {
	local dir=tools/testing/selftests/net/planted

	printf 'CFLAGS += -Wall\nTEST_GEN_PROGS := one\ninclude ../../lib.mk\n' | put $dir/Makefile
	printf '#include "one.h"\nint main(void) { return 0; }\n' | put $dir/one.c
	echo | put $dir/one.h
	commit
	echo 'static int unused;' | put $dir/one.h
	commit
	caught build-tests "$dir/one.h:1" 'defined but not used'
	edit $dir/Makefile 's/:= one/& two/'
	commit
	caught build-tests 'does not build' two
}

@test "series: sixteen patches" {
	echo 1 | put planted-1
	commit
	for i in {2..16}; do
		sed "s/planted-1/planted-$i/g" patches/planted/1.patch \
		    >"patches/planted/$i.patch"
		echo "$i.patch" >>patches/planted/series
	done
	caught series '16 patches; netdev takes at most 15'
}

@test "selftests: a folder passes once it is wired up, sorted and clean" {
	local top=tools/testing/selftests dir=tools/testing/selftests/net/planted

	printf 'TEST_GEN_PROGS := \\\n\tb \\\n\ta c \\\n# end\n' | put $dir/Makefile
	printf 'CONFIG_VHOST_NET=y\nCONFIG_TUN=y\n' | put $dir/config
	echo TEST_HARNESS_MAIN | put $dir/lost.c
	printf '#!/bin/sh\necho $1\n' | put $dir/run.sh
	commit
	caught selftests 'not in TARGETS' 'one entry a line' 'is not sorted: a' \
	       'not sorted: CONFIG_TUN' 'lost is not in .gitignore' \
	       'lost is not in the Makefile' 'run.sh: not executable' SC2086

	HEAD=$START
	COUNT=0
	rm patches/planted/{series,1.patch}
	edit $top/Makefile '/^TARGETS += net\/ppp/i TARGETS += net/planted'
	printf 'TEST_GEN_PROGS := lost\nTEST_PROGS := run.sh\n' | put $dir/Makefile
	printf 'CONFIG_NETDEVICES=y\nCONFIG_NET_NS=y\n' | put $dir/config
	echo lost | put $dir/.gitignore
	printf '#!/bin/sh\necho "$1"\n' | put $dir/run.sh 100755
	commit
	clean selftests
}

@test "wake: a new reader of the ring, and not the base's own" {
	edit drivers/net/tun.c -e '$a void *planted(struct tun_file *tfile)' \
	     -e '$a { return ptr_ring_consume(&tfile->tx_ring); }'
	commit
	caught wake "planted() takes from tun's ring"
	[[ $output != *tun_ring_recv* ]]
}

@test "wake: the stop logic comes before the vhost wake" {
	local top

	top=$(SERIES=backpressure scripts/tree)
	git cat-file blob "$top:drivers/net/tun.c" | put drivers/net/tun.c
	commit 'tun: stop the queue'
	caught wake 'vhost_net_buf_produce() takes' 'though tun stops its queue'
	git cat-file blob "$top:drivers/vhost/net.c" | put drivers/vhost/net.c
	commit 'vhost-net: wake the queue'
	clean wake
}

@test "clang: a warning that gcc lacks" {
	function_of 'if ((a == b))' '\treturn 0;' 'return a;'
	commit
	caught clang drivers/net/planted.c: parentheses-equality
}

@test "i386: a 64-bit division" {
	function_of 'return a / b;'
	commit
	caught i386 'planted.o: error: 64-bit division needs __udivdi3'
}

@test "no-smp: a variable that only SMP uses" {
	function_of 'int cpus = b;' '' '#ifdef CONFIG_SMP' 'a += cpus;' '#endif' 'return a;'
	commit
	caught no-smp 'unused variable'
}

@test "tun-m: vhost-net calls what tun does not export" {
	echo 'void tun_planted(void);' | put drivers/net/tun.c
	printf 'void tun_planted(void), f(void);\nvoid f(void) { tun_planted(); }\n' |
		put drivers/vhost/net.c
	commit
	edit drivers/net/tun.c '$a void tun_planted(void) {}'
	commit
	caught tun-m 'drivers/vhost/net.o: error: tun does not export tun_planted'
}

@test "tun-n: a call into tun has no stub" {
	driver 'void tun_planted(void), f(void);' 'void f(void) { tun_planted(); }'
	commit
	caught tun-n 'tun_planted has no stub'
}

@test "a header is compiled through a user, and one with none is named" {
	driver '#include <linux/planted.h>'
	echo | put include/linux/planted.h
	commit
	echo drivers/net/planted.c >scripts/checks/header-users.list
	echo 'int planted(void) { return 0; }' | put include/linux/planted.h
	echo | put include/linux/unused.h
	commit
	caught gcc 'include/linux/planted.h:1' missing-prototypes \
	       'include/linux/unused.h: error: no object includes it'
}

@test "a missing tool is a failure" {
	local pair

	function_of 'return a;'
	echo | put tools/testing/selftests/net/planted.txt
	edit drivers/vhost/net.c '$a /* planted */'
	commit
	for pair in spatch:wake ocamlopt:coccinelle codespell:checkpatch \
		    shellcheck:selftests python3:kernel-doc; do
		hide "${pair%:*}"
		PATH=$HIDDEN caught "${pair#*:}" "${pair%:*} is missing"
	done
}

@test "a new file is a new check, and the reports keep text as text" {
	function_of 'return a;'
	commit 'net: "é" <&> $(touch x)'
	rm scripts/checks/*.sh
	echo 'check() { echo "a <b> & \"c\""; }' >scripts/checks/finds.sh
	echo 'check() { false; echo unreached >&2; }' >scripts/checks/crashes.sh
	echo 'check() { true; }' >scripts/checks/passes.sh
	echo 'applies() { false; }' >scripts/checks/idle.sh
	run make -s check
	[ "$status" -ne 0 ]
	says 'net: "é" <&> $(touch x)' '1 passed, 2 failed'
	output=$(tr -s ' ' <<<"$output")
	says $'crashes FAIL\nfinds FAIL\nidle -\npasses ok'
	run python3 -c 'import sys, xml.etree.ElementTree as tree
for case in tree.parse(sys.argv[1]).getroot():
    print(case.get("classname"), case.get("name"), [f.text for f in case])' \
	    out/check-7.2-planted.xml
	says 'patch 1: net: "é" <&> $(touch x) passes []' 'a <b> & "c"'
	run scripts/check --matrix
	says '[{"patch":1,"check":"crashes"},{"patch":1,"check":"finds"},{'
}

@test "an unknown PATCH or CHECK gets the choices" {
	SERIES=backpressure run make -s check PATCH=6
	[ "$status" -ne 0 ]
	says "unknown PATCH '6'" '1 2 3 4 5'
	run make -s check CHECK='$(x)'
	[ "$status" -ne 0 ]
	says "unknown CHECK '\$(x)'" checkpatch
}

@test "lint: finds shell and C without git, and names each fault" {
	local bin=$BATS_TEST_TMPDIR/bin

	# Lint only what is planted: the project's own scripts take long.
	mkdir -p "$bin" .ci bench
	printf '#!/bin/bash\n[[ ${*: -1} = scripts/* ]] || exec %s "$@"\n' \
	       "$(command -v shellcheck)" >"$bin/shellcheck"
	chmod +x "$bin/shellcheck"
	printf '#!/bin/sh\necho $1\n' >.ci/run
	printf '#!/usr/bin/env bats\n@test "a" {\n\techo $1\n}\n' >'a test.bats'
	printf '// SPDX-License-Identifier: GPL-2.0\nint a = 1+2;\n' >bench/load.c
	# What "make edit" checks out is the kernel's code.
	mkdir -p edit/backpressure
	cp bench/load.c edit/backpressure/
	PATH=$bin:$PATH run make -s lint
	[ "$status" -ne 0 ]
	says '.ci/run fails' 'a test.bats fails' SC2086 'bench/load.c:2: CHECK:SPACING' \
	     ' passed, 3 failed'
}
