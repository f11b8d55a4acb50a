# SPDX-License-Identifier: GPL-2.0
# No new warning from clang with W=1.

applies()
{
	touches_kernel_code
}

check()
{
	"$ROOT/scripts/packages" check-full
	BUILD_TOOLS+=(clang-19)
	BUILD_MAKE+=(CC="ccache clang-19")
	check_build
}
