# SPDX-License-Identifier: GPL-2.0
# The programs of "make test", and their command lines.
. "${BASH_SOURCE%/*}/programs.sh"

# The kernel's tun test waits 2 s for a route, too little for a debug kernel.
suite_names()
{
	series_tests
	echo tap
	[ "$CONFIG" != plain ] || echo tun
}

# An older harness would ignore them, and run every test.
harness_takes_options()
{
	grep -qs getopt "$BASE_DIR/src/tools/testing/selftests/kselftest_harness.h"
}

# suite_command NAME [OPTION...]: build it, and print its command line.
suite_command()
{
	local path

	case $1 in
	tap | tun) path=$(kernel_selftests)/$1 ;;
	*) path=$(test_program "$1") ;;
	esac
	[ "$*" != tun ] || ! harness_takes_options || printf 'scripts/in-guest/cases '
	printf '%q ' "$path" "${@:2}"
	echo
}
