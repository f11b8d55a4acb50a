# SPDX-License-Identifier: GPL-2.0
# The programs of a guest that cannot run this machine's own: Debian's packages
# for $ARCH, unpacked into the cache. None of their scripts is run.
. "${BASH_SOURCE%/*}/../core/arch.sh"
. "${BASH_SOURCE%/*}/../debian/suites.sh"

ROOT_PACKAGES=(bash busybox-static coreutils dash ethtool findutils grep iproute2 mawk
	       mount sed util-linux)

unpack_root()
{
	local dir deb

	SUITE_ARCH=$(arch_field debian)
	suite_open deb stable
	suite_apt apt-get install --download-only --no-install-recommends -y \
		-o Debug::NoLocking=true "${ROOT_PACKAGES[@]}"
	for dir in bin sbin lib; do
		mkdir -p "result/usr/$dir"
		ln -s "usr/$dir" "result/$dir"
	done
	for deb in apt/cache/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -xC result --no-same-owner --keep-directory-symlink
	done
	ln -s mawk result/usr/bin/awk
}

# foreign_init INIT: print a process 1 that lays those programs over this
# machine's, and goes on to INIT.
foreign_init()
{
	local root

	root=$CACHE_DIR/tools/root-$ARCH-$(digest <<<"${ROOT_PACKAGES[*]}")
	cached "$root" "Fetching Debian's programs for $ARCH" unpack_root
	cat <<-EOT
		#!$root/usr/bin/busybox sh
		for dir in bin sbin lib; do
			$root/usr/bin/busybox mount --bind $root/usr/\$dir /usr/\$dir
		done
		exec $1
	EOT
}
