# SPDX-License-Identifier: GPL-2.0
# The architecture of the guest: a file in scripts/arch/.
. "${BASH_SOURCE%/*}/lists.sh"

ARCH_KEYS=(names debian kernel image cross cross-packages qemu qemu-package machine
	   pci-machine emulated-cpu devices port cmdline clock-option options without)

arch_field()
{
	value "arch/$ARCH" "$1"
}

# Set ARCH, which is this machine's by default. CROSS is the prefix of its
# compiler, and ARCH_SUFFIX ends the names of its files; both are empty if native.
# shellcheck disable=SC2034 # for the other libraries
load_arch()
{
	local name native

	native=$(uname -m)
	: "${ARCH:=$native}"
	for name in $(stems "$ROOT/scripts/arch" .arch); do
		read_keys "$ROOT/scripts/arch/$name.arch" "arch/$name" "${ARCH_KEYS[@]}"
		! among "$ARCH" "${VALUES[arch/$name/names]}" || ARCH=$name
		! among "$native" "${VALUES[arch/$name/names]}" || native=$name
	done
	export ARCH
	CROSS='' ARCH_SUFFIX=''
	[ "$ARCH" = "$native" ] || CROSS=$(arch_field cross) ARCH_SUFFIX=-$ARCH
}

# For a target whose guest runs more of this machine's programs than a foreign
# guest has.
need_native_arch()
{
	[ -z "$CROSS" ] ||
		die "make ${0##*/} cannot use ARCH=$ARCH on this machine" \
		    "Leave ARCH out, or run it on such a machine."
}

# Its lines for a .config.
arch_options()
{
	arch_field options | xargs -rn1
	arch_field without | xargs -r printf '# CONFIG_%s is not set\n'
}

# What it takes to build and boot it, as lines of a package list. A target that
# builds nothing does not get here, and works whatever ARCH is.
arch_packages()
{
	local compiler library

	choose_stem ARCH "$ROOT/scripts/arch" .arch
	echo "$(arch_field qemu-package) = $(arch_field qemu)"
	read -r compiler library <<<"$(arch_field cross-packages)"
	[ -z "$CROSS" ] || printf '%s\n' "$compiler = ${CROSS}gcc" "$library = -"
}
