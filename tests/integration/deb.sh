# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153,SC2154 # $BASE, $first_base and $log are the caller's
# The cases of scripts/test-deb, for the throwaway root in $STOCK.

# says TEXT COMMAND...: in the root, it succeeds and prints TEXT.
says()
{
	local status=0

	in_stock "${@:2}" >"$SCRATCH/said" 2>&1 </dev/null || status=$?
	{ echo "\$ ${*:2}"; cat "$SCRATCH/said"; } >>"$log"
	[ "$status" -eq 0 ] && grep -qF -- "$1" "$SCRATCH/said"
}

# uses RELEASE updates|kernel: the folder that modprobe takes both modules from.
uses()
{
	[ "$(in_stock modinfo -k "$1" -n tun vhost_net | grep -c "/$1/$2/")" -eq 2 ]
}

snapshot()
{
	(cd "$STOCK" && find lib/modules boot -type f -print0 | sort -z | xargs -0 cksum)
}

# scenario_on KERNEL STAGE SCRIPT [ARGUMENT...]
scenario_on()
{
	run_tests "$1" "deb-$DEBIAN-$BASE-$2" "tests/integration/$(printf '%q ' "${@:3}")"
}

# with_systemd KERNEL STAGE SCRIPT [ARGUMENT...]
with_systemd()
{
	GUEST_CMDLINE+=' systemd.mask=tmp.mount systemd.unit=job.service' GUEST_TIMEOUT=1800 \
	GUEST_MEMORY=2048 scenario_on "$@"
}

# serves stock|enable|rebooted: boot into systemd. The last two share a disk.
serves()
{
	local kernel files=$SCRATCH/server-$BASE before

	kernel=$(stock_kernel "$(stock_release "$BASE")") || return
	if [ "$1" = stock ]; then
		mkdir "$files"
		SERIES=$MAIN_SERIES on_base "$BASE_HOME" nested_guest "$files" || return
		cp "$(command_program -s)" "$files" || return
	else
		before=$(sed -n 's/.*\[microseconds: \([0-9]*\)\].*/\1/p' \
			     "$OUT/logs/deb-$DEBIAN-$BASE-server-stock.tap")
	fi
	[ "$1" = rebooted ] || mkfs.ext4 -qF -O ^metadata_csum "$files/disk" 256M >/dev/null
	GUEST_QEMU_ARGS="-drive file=$files/disk,format=raw,if=virtio" \
		with_systemd "$kernel" "server-$1" stock-server "$files" "$1" "${before:-}" |
		sed -u 's/^/# /'
}

# on_devices KERNEL PROGRAMS: the cases of scripts/test-service that need no service,
# since the unit has a stage of its own. The last script removes the command.
on_devices()
{
	local programs=$2 parts=(stats)

	[ "$BASE" != "$first_base" ] || parts+=(rules)
	run_tests "$1" "deb-$DEBIAN-$BASE-devices" "${parts[@]/#/"tests/integration/command $programs "}" \
		  "tests/integration/stock-devices $programs"
}

# boots STAGE: on the stock kernel of $BASE.
boots()
{
	local kernel programs=$SCRATCH/programs

	[ "$1" != server ] || { serves enable && serves rebooted; return; }
	kernel=$(stock_kernel "$(stock_release "$BASE")") && BASE=$BASE_HOME "$ROOT/scripts/fetch" ||
		return
	on_base "$BASE_HOME" command_programs "$programs" || return
	case $1 in
	selftests) module_selftests "$kernel" "deb-$DEBIAN-$BASE-$1" ;;
	devices) on_devices "$kernel" "$programs" ;;
	libvirt | systemd | upgrade) with_systemd "$kernel" "$1" "stock-$1" "$programs" ;;
	*) scenario_on "$kernel" "$1" stock-modules "$1" ;;
	esac | sed -u 's/^/# /'
}

# source_package BASE VERSION TARBALL: make a stand-in for linux-source-BASE.
source_package()
{
	local dir=$SCRATCH/source

	mkdir -p "$dir"/{DEBIAN,usr/src}
	ln -f "$3" "$dir/usr/src/linux-source-$1.tar.xz"
	printf '%s\n' "Package: linux-source-$1" "Version: $2" 'Architecture: all' \
	       'Maintainer: Test' 'Description: stand-in' >"$dir/DEBIAN/control"
	dpkg-deb -Znone --build "$dir" "$STOCK/tmp/source.deb" >/dev/null
}

# altered BASE SCRIPT: its drivers as a source tarball, with sed run on tun.c.
altered()
{
	local top=linux-source-$1 dir=$SCRATCH/altered

	[ -d "$dir" ] || {
		mkdir -p "$dir/$top"
		(cd "$dir/$top" && unpack_drivers "$SCRATCH/real.tar.xz")
		cp "$dir/$top/drivers/net/tun.c" "$dir"
	}
	sed "$2" "$dir/tun.c" >"$dir/$top/drivers/net/tun.c"
	rm -f "$SCRATCH/altered.tar.xz"
	tar -C "$dir" -cJf "$SCRATCH/altered.tar.xz" "$top"
	echo "$SCRATCH/altered.tar.xz"
}

# An update that keeps the kernel's name, played by raising its version in dpkg's
# records and running its postinst. The source follows, in four forms.
updates()
{
	local base=$1 release old new install=(dpkg -i /tmp/source.deb)

	release=$(stock_release "$base")
	# shellcheck disable=SC2016 # dpkg's own placeholder
	old=$(in_stock dpkg-query -W -f '${Version}' "linux-image-$release")
	new=$old+update1
	ln "$STOCK/usr/src/linux-source-$base.tar.xz" "$SCRATCH/real.tar.xz"
	sed -i -E "/^Package: linux-(image|headers)-${release//+/\\+}\$/,/^\$/ s/^Version: .*/Version: $new/" \
	    "$STOCK/var/lib/dpkg/status"

	expect "a kernel newer than its source is told so, and its update succeeds" \
	       says "The kernel is $new, linux-source-$base is $old." \
	       env DPKG_MAINTSCRIPT_PACKAGE="linux-image-$release" \
	       "/var/lib/dpkg/info/linux-image-$release.postinst" configure "$old"
	expect "the modules from its older source are gone" uses "$release" kernel
	expect "DKMS itself cannot build them from that source" \
	       says 'Bad return status' sh -c "! dkms install tun-backpressure/$VERSION -k $release"

	source_package "$base" "$new" "$(altered "$base" 's/ptr_ring_produce(/changed(/')"
	expect "a patch that does not fit is named" \
	       says ".patch does not fit linux-source-$base $new" "${install[@]}"
	expect "the stock modules stay" uses "$release" kernel

	source_package "$base" "$new" "$(altered "$base" '1i #include <missing.h>')"
	expect "a tun that does not compile is reported" says 'do not compile' "${install[@]}"
	expect "vhost_net does not go in alone" uses "$release" kernel

	source_package "$base" "$new" "$(altered "$base" '/^MODULE_LICENSE/a MODULE_INFO(fix, "kept");')"
	expect "the modules are built when source that fits arrives" \
	       says "$release has the patched modules" "${install[@]}"
	expect "they have that source's fixes" says kept modinfo -k "$release" -F fix tun

	source_package "$base" "$old+update2" "$SCRATCH/real.tar.xz"
	expect "source newer than the kernel is taken in" says 'Processing triggers' "${install[@]}"
	expect "it leaves the modules alone" \
	       says "$release: patched, from $new" tun-backpressure status
}
