# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A throwaway Debian 12 with the stock kernel of each backport, in $STOCK. It is
# for scripts/test-deb, and needs $SCRATCH and root.

# Modules that no test loads are left out, which spares each depmod most of its
# work. The last pattern that matches decides.
STOCK_PATHS=(
	exclude=/usr/share/{doc,man,locale}'/*'
	exclude='*/modules/*/kernel/'{drivers,fs,sound,net/netfilter}'/*'
	include='*/modules/*/kernel/drivers/'{net,vhost,virtio}'/*'
	include='*/modules/*/kernel/fs/'{9p,fscache,netfs,overlayfs}'/*'
	exclude='*/modules/*/kernel/drivers/net/*/*'
)

stock_packages()
{
	local base

	printf '%s\n' dkms iproute2 mount openssl xz-utils
	for base in $(backport_bases); do
		base_field "$base" package
		base_field "$base" stock-kernel
	done
}

bootstrap()
{
	suite_sources deb bookworm bookworm-security >sources.list
	INITRD=No mmdebstrap --mode=root --variant=apt --include="$(stock_packages | xargs)" \
		"${STOCK_PATHS[@]/#/--dpkgopt=path-}" --dpkgopt=force-unsafe-io \
		bookworm result - <sources.list
}

# Set STOCK to a new copy of the cached root.
stock_open()
{
	local dir

	dir=$CACHE_DIR/stock/$({
		echo "${STOCK_PATHS[*]}"
		stock_packages
		for base in $(backport_bases); do base_field "$base" version; done
	} | digest)
	need_space 3000
	cached "$dir" "Unpacking Debian 12" bootstrap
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
	local dir=$SCRATCH/kernel-$1 module count=10

	mkdir -p "$dir"/files/{bin,modules}
	cp "$STOCK/boot/vmlinuz-$1" "$dir/bzImage"
	static_busybox "$dir/files/bin"
	cp "$ROOT/tests/integration/stock-init" "$dir/files/init"
	printf '%s\n' "$STOCK" "$ROOT" "$CACHE_DIR" >"$dir/files/folders"
	for module in $(in_stock modprobe -S "$1" --show-depends -a \
				 virtio_pci 9pnet_virtio 9p overlay |
			awk '$1 == "insmod" && !seen[$2]++ { print $2 }'); do
		xz -dcf "$STOCK$module" >"$dir/files/modules/$count.ko"
		count=$((count + 1))
	done
	(cd "$dir/files" && find . | cpio --quiet -o -H newc) >"$dir/initrd"
	echo "$dir"
}
