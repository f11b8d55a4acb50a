# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Which Debian packages the modules of a kernel are built from. KERNEL is what
# "uname -r" prints there.

# version_of PACKAGE: that of the files on disk, or nothing.
version_of()
{
	dpkg-query -W -f '${db:Status-Status} ${Version}\n' "$1" 2>/dev/null |
		sed -En 's/^(unpacked|half-configured|triggers-[a-z]+|installed) //p'
}

# image_version KERNEL
image_version()
{
	version_of "linux-image-$1" | grep . || version_of "linux-image-$1-unsigned"
}

# branch_of KERNEL: 6.1 for 6.1.0-59-amd64.
branch_of()
{
	grep -oE '^[0-9]+\.[0-9]+' <<<"$1"
}

# obstacle KERNEL: why the modules cannot be built for it, if they cannot.
# Source of another version would undo, or bring in, changes to the drivers.
obstacle()
{
	local branch version package found option wanted=() said=

	branch=$(branch_of "$1")
	version=$(image_version "$1")
	if [[ -z $branch || ! -d ${BASH_SOURCE[0]%/*}/patches/$branch ]]; then
		echo "There are no patches for this version of Linux."
		return
	elif [ -z "$version" ]; then
		echo "It is not from a package linux-image-$1, so its source is unknown."
		return
	elif [[ $1 == *-rt-* ]]; then
		echo "A realtime kernel is built from other source than linux-source-$branch."
		return
	fi

	for package in "linux-source-$branch" "linux-headers-$1"; do
		found=$(version_of "$package")
		[ "$found" != "$version" ] || continue
		said+=", $package is ${found:-not installed}"
		wanted+=("$package=$version")
	done
	if [ -n "$said" ]; then
		echo "The kernel is $version$said."
		echo "Upgrade them all, or run: apt install ${wanted[*]}"
		return
	fi

	for option in TUN VHOST_NET; do
		grep -qx "CONFIG_$option=m" "/lib/modules/$1/build/.config" ||
			echo "CONFIG_$option is not a module in this kernel."
	done
}
