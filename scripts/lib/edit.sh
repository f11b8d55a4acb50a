# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source-path=SCRIPTDIR
# What edit and refresh source in place of all.sh. They work on $TOPIC, which
# may also be a folder of patches/ that has no cover letter.
#
# edit/NAME is a repository of its own. Its branch NAME holds the series, above
# the tag "start". The tag "refreshed" is the last commit that the patch files
# agreed with, and .git/opened says which base and files those were.

TOPIC=${SERIES:-backpressure}
SERIES=backpressure
# shellcheck source=all.sh
. "$(dirname "${BASH_SOURCE[0]}")/all.sh"
# shellcheck source=export.sh
. "$ROOT/scripts/lib/export.sh"
# shellcheck source=generate.sh
. "$ROOT/scripts/lib/generate.sh"
# shellcheck source=backport.sh
. "$ROOT/scripts/lib/backport.sh"

check_name()
{
	local names=(backpressure) dir

	for dir in "$ROOT"/patches/*/; do
		names+=("$(basename -- "$dir")")
	done
	SERIES=$TOPIC choose SERIES "${names[@]}" all
	need_supported "$TOPIC"
	[[ " $BASE_PROVIDES " != *" $TOPIC "* ]] ||
		die "Linux $BASE has its own version of the series $TOPIC" \
		    "Choose another BASE."
}

# Set EDIT, and the arrays "below" and "written", for $TOPIC.
load_series()
{
	local list

	EDIT=edit/$TOPIC
	list=$(patches_below "$TOPIC")
	# shellcheck disable=SC2034 # for the scripts
	mapfile -t below < <(printf %s "$list")
	list=$(written_patches "$TOPIC")
	mapfile -t written < <(printf %s "$list")
}

edit_git()
{
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 \
		git -C "$EDIT" --git-dir=.git -c core.hooksPath=/dev/null "$@"
}

# What .git/opened would say of the files as they are now.
files_state()
{
	echo "$BASE"
	cat /dev/null "${written[@]}" | digest
}

files_unchanged()
{
	[ "$(files_state)" = "$(<"$EDIT/.git/opened")" ]
}

# mark_refreshed COMMIT
mark_refreshed()
{
	edit_git update-ref refs/tags/refreshed "$1"
	files_state >"$EDIT/.git/opened"
}

has_new_commits()
{
	[ "$(edit_git rev-parse HEAD)" != "$(edit_git rev-parse refs/tags/refreshed)" ]
}

# Fail unless all the work in $EDIT is in the commits of its branch.
need_committed()
{
	local state changes

	[ -f "$EDIT/.git/opened" ] ||
		die "$EDIT was not made by 'make edit'" "Move it out of the way."
	for state in rebase-merge rebase-apply MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD; do
		[ ! -e "$EDIT/.git/$state" ] ||
			die "a rebase, merge or pick is under way in $EDIT" \
			    "Finish or abort it; 'git -C $EDIT status' says how."
	done
	[ "$(edit_git symbolic-ref -q HEAD)" = "refs/heads/$TOPIC" ] ||
		die "$EDIT is not on its branch $TOPIC" \
		    "Bring your work to that branch, and switch to it."
	changes=$(edit_git status --porcelain --untracked-files=normal)
	[ -z "$changes" ] ||
		die "$EDIT has changes that are not committed: $(cut -c4- <<<"$changes" |
			sed -n 1,5p | paste -sd' ')" \
		    "Commit them there ('git commit -a --amend' adds them to the last" \
		    "patch), then run 'make refresh SERIES=$TOPIC'."
}

check_name
cd "$ROOT" || exit
