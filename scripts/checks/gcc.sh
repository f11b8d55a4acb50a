# SPDX-License-Identifier: GPL-2.0
# No new warning from gcc with W=1.

applies()
{
	touches_kernel_code
}

check()
{
	check_build
}
