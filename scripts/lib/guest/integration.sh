# SPDX-License-Identifier: GPL-2.0
# The host's side of the tests in tests/integration/.
. "${BASH_SOURCE%/*}/tap.sh"
. "${BASH_SOURCE%/*}/../debian/suites.sh"

# The tests work the ethtool switches, so the default series is not enough.
need_switches()
{
	local name

	name=$(series_with offers switches)
	[ "$SERIES" != "$MAIN_SERIES" ] || SERIES=$name
	check_series
	offered switches ||
		die "the series $SERIES does not have the ethtool switches" \
		    "Leave SERIES unset, or choose one that includes $name."
	stack_patches >/dev/null
}

# Print the unpatched kernel of $BASE, or an older one if that has backpressure.
kernel_without_feature()
{
	local base=$BASE commit

	! among "$base" "$(bases_with upstream)" || base=$(first_base)
	commit=$(on_base "$base" "$ROOT/scripts/tree" --base) &&
		on_base "$base" "$ROOT/scripts/kernel" "$commit"
}

# nested_initrd FOLDER PROGRAM: put there the initrd of a guest that sets up its
# cards and runs that program, its command line, and the script that boots it.
# It does without the APIC timer, whose calibration would take minutes.
nested_initrd()
{
	mkdir "$1/root"
	cp "$ROOT/tests/integration/nested-qemu" "$1"
	echo console=ttyS0 quiet panic=-1 reboot=t ipv6.disable=1 \
	     tsc=reliable tsc_early_khz=1000000 no_timer_check noapictimer >"$1/cmdline"
	cp "$2" "$1/root/sink"
	static_busybox "$1/root"
	cp "$ROOT/tests/integration/qemu-init" "$1/root/init"
	(cd "$1/root" && find . | cpio --quiet -o -H newc) >"$1/initrd"
}

# nested_guest FOLDER: put there a guest that counts datagrams, and the programs
# that send and count them. It is emulated twice, so its kernel is the plain one.
nested_guest()
{
	local kernel send sink

	kernel=$(CONFIG=plain "$ROOT/scripts/kernel") || return
	send=$(program "$ROOT/tests/integration/udp-send.c") || return
	sink=$(program "$ROOT/tests/integration/udp-sink.c") || return
	cp "$send" "$sink" "$kernel/bzImage" "$1"
	nested_initrd "$1" "$sink"
}

# scenario KERNEL LOG COMMAND...: run it in a guest, and
# print its TAP, which is also kept in out/logs/LOG.tap. A fault in the guest
# counts as one more failed test.
scenario()
{
	local kernel=$1 name=$2 log=$OUT/logs/$2.tap command

	printf -v command '%q ' "${@:3}"
	mkdir -p "$OUT/logs"
	"$ROOT/scripts/guest" "$kernel" "$name" scripts/in-guest/tests "$command" |
		tee "$log" || echo "not ok the guest did not end cleanly; see $log"
}

# Read scenarios. Show each pass as it comes, then failures and the totals.
verdict()
{
	sed -u '/^ok /w /dev/stderr' | tap_summary
}
