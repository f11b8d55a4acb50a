# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source-path=SCRIPTDIR
# What a script sources: the libraries, with BASE, SERIES and CONFIG checked.

# shellcheck source=common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=series.sh
. "$ROOT/scripts/lib/series.sh"
# shellcheck source=base.sh
. "$ROOT/scripts/lib/base.sh"
# shellcheck source=kbuild.sh
. "$ROOT/scripts/lib/kbuild.sh"
# shellcheck source=debian.sh
. "$ROOT/scripts/lib/debian.sh"
# shellcheck source=programs.sh
. "$ROOT/scripts/lib/programs.sh"
# shellcheck source=tap.sh
. "$ROOT/scripts/lib/tap.sh"

load_base
check_series
check_config
