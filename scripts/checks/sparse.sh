# SPDX-License-Identifier: GPL-2.0
# No new warning from sparse.

applies()
{
	touches_kernel_code
}

check()
{
	local sparse

	sparse=$(find_sparse)
	BUILD_TOOLS+=("$sparse")
	BUILD_EXTRA+=(C=2 CHECK="$sparse")
	check_build
}

# The compiler runs too, and has a check of its own.
relevant()
{
	matching -vE '\[-W[^ ]+\]$'
}
