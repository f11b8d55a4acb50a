# SPDX-License-Identifier: GPL-2.0
# A script sources this and the libraries that it uses, then calls start.
. "${BASH_SOURCE%/*}/guest/kbuild.sh"
. "${BASH_SOURCE%/*}/stack/series.sh"

# start [any-folder]: load the bases and the manifests, and check BASE, SERIES
# and CONFIG. With that word, SERIES may be a folder that has no cover letter.
# shellcheck disable=SC2120
start()
{
	local tree=${BASE_TREE:-}

	start_shell
	load_manifests
	load_kernels
	load_arch
	BASE=${BASE:-$(default_base)}
	switch_base "$BASE"
	[ -z "$tree" ] || use_tree "$tree"
	SERIES=${SERIES:-$(stand_in "$MAIN_SERIES")}
	export BASE SERIES CONFIG=${CONFIG:-plain}
	check_series "$@"
	choose_stem CONFIG "$ROOT/scripts/configs" .config
}
