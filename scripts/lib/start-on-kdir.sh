# SPDX-License-Identifier: GPL-2.0
# In place of start.sh, for a target that takes KDIR as its base.
. "${BASH_SOURCE%/*}/start.sh"
. "${BASH_SOURCE%/*}/kdir/fitter.sh"
. "${BASH_SOURCE%/*}/kdir/import.sh"

# open_kdir [SERIES]: start, with KDIR as the base for this script and those that
# it runs. Without a SERIES it takes what stands for the main one.
open_kdir()
{
	local base=${BASE:-} series=${1:-}

	# git would fill a partial clone with what it is asked for.
	export SERIES=all GIT_NO_LAZY_FETCH=1
	start
	check_kdir
	need_committed_kdir
	[ -n "$base" ] || base=$(form_for_kdir)
	switch_base "$base"
	use_tree "$KDIR"
	SERIES=${series:-$(stand_in "$MAIN_SERIES")}
	check_series

	if [ -n "${RANGE:-}" ]; then
		read_range
		import_commits "${RANGE_COMMITS[-1]}" ${#RANGE_COMMITS[@]}
		return
	fi
	need_recent_kdir
	stack_patches >/dev/null
	import_commits "$(kdir_git rev-parse HEAD)" 0
	say "On commit $(base_git rev-parse --short=12 base) of $KDIR," \
	    "with SERIES=$SERIES in its form for Linux $BASE"
}

start_on_kdir()
{
	if [[ -z ${KDIR:-}${RANGE:-} || -n ${BASE_TREE:-} ]]; then
		start
		return
	fi
	open_kdir "${SERIES:-}"
	[ -n "${RANGE:-}" ] || (
		scratch
		cd "$ROOT" || exit
		lines patches stack_patches
		# shellcheck disable=SC2154 # lines sets it
		fitted=$(fit_patches "${patches[@]}")
		base_git log --reverse --format='Added a fix that the tree lacks: %s' "base..$(mended_tree)" >&2
		tell_fit <<<"$fitted" >&2
		fitted_commit "$fitted" >/dev/null
	)
}
