# SPDX-License-Identifier: GPL-2.0
# A script sources this and the libraries that it uses, then calls start.
. "${BASH_SOURCE%/*}/guest/kbuild.sh"
. "${BASH_SOURCE%/*}/stack/series.sh"

# start [any-folder]: load the bases and the manifests, and check BASE, SERIES
# and CONFIG. With that word, SERIES may be a folder that has no cover letter.
# shellcheck disable=SC2120
start()
{
	start_shell
	load_manifests
	export BASE=${BASE:-7.2} SERIES=${SERIES:-$MAIN_SERIES} CONFIG=${CONFIG:-plain}
	load_arch
	load_bases
	check_series "$@"
	choose_stem CONFIG "$ROOT/scripts/configs" .config
}
