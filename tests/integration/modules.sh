# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Booting a distribution's kernel with the patched modules, for scripts/test-deb
# and scripts/test-modules.

# write_initrd FOLDER INIT: of FOLDER/files, that script, and the modules whose
# paths are on standard input in the order to load them.
write_initrd()
{
	local module count=100

	mkdir -p "$1"/files/{bin,modules}
	awk '!seen[$0]++' | while read -r module; do
		xz -dcf "$module" >"$1/files/modules/$count.ko"
		count=$((count + 1))
	done
	static_busybox "$1/files/bin"
	cp "$ROOT/tests/integration/$2" "$1/files/init"
	(cd "$1/files" && find . | cpio --quiet -o -H newc) >"$1/initrd"
}

# Print a command for each selftest of the series that the modules carry. They are
# built for the newer base, whose harness takes options.
module_tests()
{
	local name test path

	for name in $(series_stack all); do
		[[ -n $(cd "$ROOT" && module_patches "$(stand_in "$name")") ||
		   $name = selftests ]] || continue
		for test in $(CONFIG=host tests_of "$name"; value "$name" module-test | cut -d ' ' -f 1); do
			path=$(on_base "$BASE_HOME" test_program "$test") || return
			echo "$path $(value "$name" module-test | sed -n "s/^$test //p")"
		done
	done | awk '!seen[$0]++'
}

# module_selftests KERNEL LOG: run those, and the kernel's own.
module_selftests()
{
	local commands own singly=

	"$ROOT/scripts/fetch" && BASE=$BASE_HOME "$ROOT/scripts/fetch" &&
		own=$(kernel_selftests) && lines commands module_tests || return
	! grep -q getopt "$BASE_DIR/src/tools/testing/selftests/kselftest_harness.h" ||
		singly='scripts/in-guest/cases '
	SERIES=all run_tests "$1" "$2" "${commands[@]}" "$own/tap" "$singly$own/tun"
}
