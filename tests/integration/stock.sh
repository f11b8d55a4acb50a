# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A throwaway Debian $DEBIAN with the stock kernel of each base that it has, in
# $STOCK. It is for scripts/test-deb, and needs $SCRATCH and root.

# For each release, its suites and the key of a base that lists its kernel's packages
declare -A STOCK_SUITES=([12]='bookworm bookworm-security'
			 [13]='trixie trixie-security trixie-backports')
declare -A STOCK_KEY=([12]=stock-kernel [13]=stock-kernel-13)

# Modules that no test loads are left out, which spares each depmod most of its
# work. The last pattern that matches decides.
STOCK_PATHS=(
	exclude=/usr/share/{doc,man,locale}'/*'
	exclude='*/modules/*/kernel/'{drivers,fs,sound,net/netfilter}'/*'
	include='*/modules/*/kernel/drivers/'{net,vhost,virtio}'/*'
	include='*/modules/*/kernel/'{drivers/block/virtio_blk,fs/mbcache}'.*'
	include='*/modules/*/kernel/net/netfilter/'{nf_tables,nfnetlink,nfnetlink_queue,nft_queue}'.*'
	include='*/modules/*/kernel/fs/'{9p,ext4,jbd2,fscache,netfs,overlayfs}'/*'
	exclude='*/modules/*/kernel/drivers/net/*/*'
)

stock_bases()
{
	bases_with "${STOCK_KEY[$DEBIAN]}"
}

stock_packages()
{
	local base

	printf '%s\n' dbus dkms ethtool iproute2 iputils-ping jq libvirt-{clients,daemon-system} \
	       mount openssl openvpn passt prometheus-node-exporter qemu-system-x86 slirp4netns \
	       systemd tinc udev xz-utils
	for base in $(stock_bases); do
		base_field "$base" package
		base_field "$base" "${STOCK_KEY[$DEBIAN]}"
	done
}

bootstrap()
{
	local suites

	read -ra suites <<<"${STOCK_SUITES[$DEBIAN]}"
	suite_sources deb "${suites[@]}" >sources.list
	INITRD=No mmdebstrap --mode=root --variant=apt --include="$(stock_packages | xargs)" \
		"${STOCK_PATHS[@]/#/--dpkgopt=path-}" --dpkgopt=force-unsafe-io \
		"${suites[0]}" result - <sources.list
}

# Set STOCK to a new copy of the cached root.
stock_open()
{
	local dir

	dir=$CACHE_DIR/stock/$({
		echo "$DEBIAN ${STOCK_PATHS[*]}"
		stock_packages
		for base in $(stock_bases); do base_field "$base" version; done
	} | digest)
	need_space 3000
	cached "$dir" "Unpacking Debian $DEBIAN" bootstrap
	STOCK=$SCRATCH/root
	cp -a --reflink=auto "$dir" "$STOCK"
}

# in_stock COMMAND...: with no network, and no sight of this machine's modules.
in_stock()
{
	env -i PATH=/usr/sbin:/usr/bin LC_ALL=C INITRD=No DEBIAN_FRONTEND=noninteractive \
		unshare --net --pid --kill-child --mount-proc --root="$STOCK" "$@"
}

# stock_release BASE: what "uname -r" prints on its stock kernel.
stock_release()
{
	local dirs=("$STOCK/lib/modules/$1".*)

	echo "${dirs[0]##*/}"
}

# stock_kernel RELEASE: print a folder for scripts/guest, which boots that kernel
# into $STOCK.
stock_kernel()
{
	local dir=$SCRATCH/kernel-$1

	mkdir -p "$dir/files"
	cp "$STOCK/boot/vmlinuz-$1" "$dir/bzImage"
	printf '%s\n' "$STOCK" "$ROOT" "$CACHE_DIR" >"$dir/files/folders"
	in_stock modprobe -S "$1" --show-depends -a \
		 virtio_pci virtio_blk 9pnet_virtio 9p overlay ext4 |
		awk -v root="$STOCK" '$1 == "insmod" { print root $2 }' |
		write_initrd "$dir" stock-init
	echo "$dir"
}
