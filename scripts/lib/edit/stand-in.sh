# SPDX-License-Identifier: GPL-2.0
# $SERIES turns the kernel's own version of a series into ours. Its result may differ
# from that series' only by the lines of its file "differences". Call these from $QUEUE.
. "${BASH_SOURCE%/*}/merge.sh"

differences_file()
{
	echo "${FOLDER[$SERIES]}/differences"
}

# Print the series that it must equal, if there is one.
model_series()
{
	local name

	[[ -n $BASE_HOME && -f $(differences_file) ]] || return 0
	for name in ${VALUES[base/$BASE/upstream]}; do
		[ "$(stand_in "$name")" != "$SERIES" ] || { echo "$name"; return; }
	done
}

# model_commits NAME: print "BOTTOM TOP" of that series on the base that this one follows.
model_commits()
(
	switch_base "$BASE_HOME"
	bottom=$(commit_after patches_below "$1") && top=$(commit_after stack_patches "$1") &&
		echo "$bottom $top"
)

# new_differences MODEL-BOTTOM MODEL-TOP BOTTOM TOP: print those that are not listed.
new_differences()
{
	local home files diff=(base_git diff-tree -p -U0 --diff-algorithm=histogram)

	home=$(base_dir "$BASE_HOME")
	local -x GIT_ALTERNATE_OBJECT_DIRECTORIES=$home/git/objects
	mapfile -t files < <(printf '%s %s\n' "$2" "$1" "$4" "$3" | base_git diff-tree --stdin -r \
		--no-commit-id --name-only -- ':!MAINTAINERS' ":!${SELFTESTS_HOME%/net/*}")
	awk -f "$ROOT/scripts/lib/edit/ours.awk" <("${diff[@]}" "$1" "$2" -- "${files[@]}") \
	    <("${diff[@]}" "$3" "$4" -- "${files[@]}") <("${diff[@]}" "$2" "$4" -- "${files[@]}") |
		awk 'FILENAME != "-" { listed[$0]++; next } listed[$0]-- <= 0' "$(differences_file)" -
}

# follow_model NAME BOTTOM TOP: if TOP differs from that series, and equalled it in an
# earlier state, print the name of a patch with what has changed since.
follow_model()
{
	local now below old files

	now=$(model_commits "$1")
	# shellcheck disable=SC2086 # two commits
	[ -n "$(new_differences $now "$2" "$3")" ] || return 0
	formerly "${FOLDER[$SERIES]}" model_commits "$1" >"$SCRATCH/models"
	while read -r below old; do
		[ -z "$(new_differences "$below" "$old" "$2" "$3")" ] || continue
		mapfile -t files < <(on_base "$BASE_HOME" base_git diff-tree -r --name-only "$below" "${now% *}")
		old=$(on_base "$BASE_HOME" merged_tree "$below" "$old" "${now% *}" "${files[@]}")
		on_base "$BASE_HOME" following "$(original_patches "$1" | tail -n 1)" "$old" "${now#* }"
		return
	done <"$SCRATCH/models"
}

# need_equal NAME BOTTOM TOP
need_equal()
{
	local commits found list=out/$SERIES.differences

	commits=$(model_commits "$1")
	# shellcheck disable=SC2086 # two commits
	found=$(new_differences $commits "$2" "$3")
	[ -n "$found" ] || return 0
	install -D -m 644 /dev/stdin "$ROOT/$list" <<<"$found"
	mapfile -t -n 20 found <<<"$found"
	die "$SERIES on Linux $BASE (+) differs from $1 on Linux $BASE_HOME (-)" "${found[@]}" \
	    "'make refresh' carries a change of $1 across. One of $SERIES must be made in $1 too." \
	    "If Linux $BASE needs these lines to differ: cat $list >>$(differences_file)"
}

# spread BOTTOM NEW STEP...: print the steps so that they end in the tree of NEW. A line
# changes in the patch that brings it. A line of the kernel's own changes in the first
# patch that changes at all.
spread()
{
	local parent=$1 old=${!#} files step tree own started=''

	old=${old%% *}
	lines files base_git diff-tree -r --name-only "$old" "$2"
	own=$(changes_between "$1" "$(merged_tree "$old" "$1" "$2" "${files[@]}")")
	for step in "${@:3}"; do
		tree=$(merged_tree "$old" "${step%% *}" "$2" "${files[@]}")
		[ "$(changes_between "${step%% *}" "$tree")" = "$own" ] || started=yes
		[ -n "$started" ] || tree=${step%% *}
		[ "$step" != "${!#}" ] || tree=$2
		! base_git diff-tree --quiet "$parent" "$tree" || continue
		parent=$(own_commit -p "$parent" -m Spread "$tree^{tree}")
		echo "$parent ${step#* }"
	done
}

changes_between()
{
	base_git diff-tree -p -U0 "$1" "$2" | sed -n '/^[-+]/p'
}
