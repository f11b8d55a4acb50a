# SPDX-License-Identifier: GPL-2.0
# No new warning on 32 bits, and no 64-bit division, which would not link.

applies()
{
	touches_kernel_code || return
	[ "$ARCH" = x86_64 ] || { echo "it is for ARCH=x86_64"; false; }
}

inspect()
{
	nm -Au "$@" | awk '$NF ~ /^__u?(div|mod|divmod)di[34]$/ {
		print $1 " error: 64-bit division needs " $NF
	}'
}

check()
{
	BUILD_OPTIONS+=('# CONFIG_64BIT is not set')
	BUILD_MAKE+=(ARCH=i386)
	check_build
}
