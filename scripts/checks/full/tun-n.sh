# SPDX-License-Identifier: GPL-2.0
# vhost-net as a module without tun: no new warning, and no missing stub.

applies()
{
	touches "${BUILD_PATHS[@]}" ':!drivers/net/tun.c'
}

inspect()
{
	nm -Au "$@" | awk '$NF ~ /^tun_/ {
		print $1 " error: " $NF " has no stub for TUN=n"
	}'
}

check()
{
	BUILD_OPTIONS+=(CONFIG_MODULES=y '# CONFIG_TUN is not set' CONFIG_VHOST_NET=m)
	BUILD_WITHOUT+=(drivers/net/tun.c)
	check_build
}
