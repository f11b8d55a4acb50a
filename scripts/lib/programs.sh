# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The programs that run in the guest, built on the host into the cache.

# program SOURCE.c...: build one program and print its path. It is named for
# the first source, and can include the headers of selftests/ and kselftest.
program()
{
	local name dir key
	local flags=(-O2 -g -Wall -Wextra -Wno-unused-parameter -Wno-sign-compare
		     -Wno-missing-field-initializers -Werror -D_GNU_SOURCE=
		     -Wno-clobbered -static -pthread)

	name=$(basename -- "$1" .c)
	key=$({
		echo "$BASE_DIR ${flags[*]}"
		cat -- "$@" "$(dirname -- "$1")"/*.h "$ROOT"/selftests/*/*.h
	} | digest)
	dir=$CACHE_DIR/programs/$key
	if [ ! -x "$dir/$name" ]; then
		mkdir -p "$dir"
		gcc "${flags[@]}" -I"$ROOT/selftests" -I"$ROOT/selftests/lib" \
		    -I"$BASE_DIR/src/tools/testing/selftests" \
		    -o "$dir/$name.$BASHPID" "$@" ||
			die "cannot compile $1" "See the messages above."
		mv "$dir/$name.$BASHPID" "$dir/$name"
	fi
	echo "$dir/$name"
}

# tests_of NAME: the selftests that a series names in its "tests" file. Configs
# after a name limit that test to them.
tests_of()
{
	local list name configs config

	list=$(series_dir "$1")/tests
	[ -f "$ROOT/$list" ] || return 0
	while read -r name configs; do
		for config in $configs; do
			[ -f "$ROOT/scripts/configs/$config.config" ] ||
				die "$list limits $name to the unknown config '$config'" \
				    "Write one test a line, then any configs of scripts/configs/."
		done
		for config in ${configs:-$CONFIG}; do
			[ "$config" != "$CONFIG" ] || echo "$name"
		done
	done < <(entries "$ROOT/$list")
}

# The selftests that $SERIES must pass: those of each series in its stack.
series_tests()
{
	local name

	for name in $(series_stack "$SERIES"); do
		tests_of "$name"
	done
}

# stack_entries FILE: the lines of that file in each series of the stack.
stack_entries()
{
	local name list

	for name in $(series_stack "$SERIES"); do
		list=$ROOT/$(series_dir "$name")/$1
		[ ! -f "$list" ] || entries "$list"
	done
}

build_kernel_selftests()
{
	local dir=$1 net=$WORK/src/tools/testing/selftests/net

	# libynl is generated inside the source, so keep it out of the others.
	mkdir -p "$dir.new"
	kmake headers
	env -i PATH=/usr/bin:/bin make -C "$net" -j"$(nproc)" OUTPUT="$dir.new" \
		KHDR_INCLUDES="-isystem $WORK/obj/usr/include" \
		YNL_GENS='rt-addr rt-link rt-neigh rt-route' \
		"$dir.new/tap" "$dir.new/tun"
	mv -T "$dir.new" "$dir"
}

# Build the base's own tap and tun selftests, and print their folder.
kernel_selftests()
(
	dir=$BASE_DIR/selftests

	[ -d "$dir" ] || checkout selftests base
	if [ ! -d "$dir" ]; then
		rm -rf "$dir.new"
		step "Building the kernel's tap and tun selftests" \
		     kernel-selftests build_kernel_selftests "$dir"
	fi
	echo "$dir"
)
