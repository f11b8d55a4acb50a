# SPDX-License-Identifier: GPL-2.0
# In place of start.sh, for a target that takes KDIR.
. "${BASH_SOURCE%/*}/start.sh"
. "${BASH_SOURCE%/*}/kdir/fitter.sh"
. "${BASH_SOURCE%/*}/kdir/form.sh"
. "${BASH_SOURCE%/*}/kdir/import.sh"

# start_for_kdir CHECK: start, run that function on KDIR, and take the form of the
# patches that suits the tree.
start_for_kdir()
{
	local base=${BASE:-} series=${SERIES:-}

	# git would fill a partial clone with what it is asked for.
	export SERIES=all GIT_NO_LAZY_FETCH=1
	start
	check_kdir
	"$1"
	take_form "$base" "$series"
	check_series
}

# Start, with KDIR as the base for this script and those that it runs.
open_kdir()
{
	local commits

	start_for_kdir need_committed_kdir
	use_tree "$KDIR"
	if [ -n "${RANGE:-}" ]; then
		lines commits range_commits
		import_commits "${commits[-1]}" ${#commits[@]}
		return
	fi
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
	open_kdir
	[ -n "${RANGE:-}" ] || (
		scratch
		cd "$ROOT" || exit
		lines patches stack_patches
		# shellcheck disable=SC2154 # lines sets it
		fitted=$(fit_stack "${patches[@]}")
		tell_fit <<<"$fitted" >&2
		fitted_commit "$fitted" >/dev/null
	)
}
