# SPDX-License-Identifier: GPL-2.0
# No new warning on a uniprocessor kernel.

applies()
{
	touches_kernel_code || return
	[ "$ARCH" = x86_64 ] || { echo "it is for ARCH=x86_64"; false; }
}

check()
{
	BUILD_OPTIONS+=('# CONFIG_SMP is not set' CONFIG_NR_CPUS=1)
	BUILD_WITHOUT+=(kernel/cgroup/cpuset.c)
	check_build
}
