#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Choosing a base and a series, and reading series files.

load toy

setup()
{
	toy_setup
	clean=$'patches/one.patch\npatches/two.patch'
}

# add_series NAME NEEDS
add_series()
{
	mkdir "patches/$1"
	touch "patches/$1/"{a.patch,cover-letter.txt}
	echo a.patch >"patches/$1/series"
	echo "${2:+needs = $2}" >"patches/$1/manifest"
}

@test "list prints the patches in order, and downloads nothing" {
	[ "$(make -s list)" = "$clean" ]
	[ ! -e "$CACHE_DIR" ]
}

@test "list puts prerequisites and needed series first, once" {
	add_series a-top middle
	add_series middle backpressure
	add_series fixes ''
	rm patches/fixes/cover-letter.txt
	sed -i '1i fixes always' kernels/toy/stack
	expected=$(printf '%s\n' patches/fixes/a.patch "$clean" \
			  patches/middle/a.patch patches/a-top/a.patch)
	[ "$(make -s list SERIES=a-top)" = "$expected" ]
	[ "$(make -s list SERIES=all)" = "$expected" ]
}

@test "a series file may have comments, blanks, -p1, CRLF, a BOM, no last newline" {
	printf '\xef\xbb\xbf# first\r\n\r\n one.patch -p1 # why\r\n\ttwo.patch' >series
	[ "$(make -s list)" = "$clean" ]
}

@test "a missing, doubled or unlisted patch is named" {
	printf '%s\n' one.patch two.patch three.patch >series
	refused 'three.patch, which is missing' make -s list
	printf '%s\n' one.patch two.patch one.patch >series
	refused 'one.patch twice' make -s list
	echo one.patch >series
	refused 'two.patch is not listed' make -s list
}

@test "a quilt option that changes the result is refused" {
	printf '%s\n' 'one.patch -R' two.patch >series
	refused "'one.patch -R'" make -s list
}

@test "a series that needs itself is refused" {
	add_series a b
	add_series b a
	refused 'needs itself' make -s list SERIES=a
}

@test "an unknown BASE, SERIES or CONFIG is named, with the choices" {
	refused "unknown BASE 'x'" make BASE=x
	refused "unknown CONFIG 'x'" make CONFIG=x
	refused 'Choose one of: backpressure all' make SERIES=x
}

@test "a second program in TEST is refused, not skipped" {
	refused "TEST takes one program" make test TEST='tap tun'
}

@test "a variable stays text" {
	# shellcheck disable=SC2016
	name='$(shell touch made)`touch made`"'"'é"
	refused "unknown SERIES '$name'" make -s list SERIES="$name"
	[ ! -e made ]
}

@test "every target has its script" {
	for target in $(make -s help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'); do
		[ -x "scripts/$target" ]
	done
	[ "$target" = help ]
}
