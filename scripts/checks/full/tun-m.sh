# SPDX-License-Identifier: GPL-2.0
# With tun and vhost-net as modules: no new warning, and no missing export.

applies()
{
	touches_kernel_code
}

inspect()
{
	nm -A "$@" | awk '
	{ sub(/:.*/, "", $1) }
	$(NF - 1) == "U" { user[$NF] = $1 }
	$1 == "drivers/net/tun.o" && $(NF - 1) != "U" { defined[$NF] }
	END {
		for (name in user)
			if (name in defined && !(("__export_symbol_" name) in defined))
				print user[name] ": error: tun does not export " name
	}'
}

check()
{
	BUILD_OPTIONS+=(CONFIG_MODULES=y CONFIG_TUN=m CONFIG_VHOST_NET=m)
	! touches drivers/net/tun.c drivers/vhost/net.c ||
		BUILD_WITH+=(drivers/net/tun.c drivers/vhost/net.c)
	check_build
}
