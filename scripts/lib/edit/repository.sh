# SPDX-License-Identifier: GPL-2.0
# The edit tree $EDIT of $SERIES, whose hand-written patches are in "written".
#
# It is a repository of its own. Its branch $SERIES holds the series, above the
# tag "start". The tag "refreshed" is the last commit that the patch files agreed
# with, and .git/opened says which base and files those were.
# shellcheck disable=SC2154 # "written" is the caller's
. "${BASH_SOURCE%/*}/generate.sh"

# Set EDIT. The longer name is for a conflict on a base that the other is not on.
choose_edit()
{
	EDIT=edit/$SERIES@$BASE
	[ -e "$EDIT" ] || EDIT=edit/$SERIES
}

edit_git()
{
	plain_git -C "$EDIT" --git-dir=.git "$@"
}

# What .git/opened would say of the files as they are now.
files_state()
{
	local file

	echo "$BASE"
	for file in "${written[@]}"; do
		cat "$file"
		[[ $file != "backports/$BASE/"* ]] || cat "${FOLDER[$SERIES]}/${file##*/}"
	done | digest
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
			die "an am, rebase, merge or pick is under way in $EDIT" \
			    "Finish or abort it; 'git -C $EDIT status' says how."
	done
	[ "$(edit_git symbolic-ref -q HEAD)" = "refs/heads/$SERIES" ] ||
		die "$EDIT is not on its branch $SERIES" \
		    "Bring your work to that branch, and switch to it."
	changes=$(edit_git status --porcelain --untracked-files=normal)
	[ -z "$changes" ] ||
		die "$EDIT has changes that are not committed: $(cut -c4- <<<"$changes" |
			sed -n 1,5p | paste -sd' ')" \
		    "Commit them there ('git commit -a --amend' adds them to the last" \
		    "patch), then refresh."
}

# copy_objects COMMIT: the base's packs whole, which is quick, and the rest.
copy_objects()
{
	local file range=base..$1

	if ! edit_git cat-file -e "$(base_git rev-parse base)" 2>/dev/null; then
		range=$1
		for file in "$BASE_DIR"/git/objects/pack/pack-*.{pack,idx}; do
			cp -f --reflink=auto "$file" "$EDIT/.git/objects/pack/"
		done
		[ ! -f "$BASE_DIR/git/shallow" ] ||
			cat "$BASE_DIR/git/shallow" >>"$EDIT/.git/shallow"
	fi
	base_git pack-objects --quiet --revs --incremental --window=0 --stdout \
		<<<"$range" | edit_git index-pack --stdin >/dev/null
}

# Check out only the folders that patches touch: the rest is most of 2 GB.
create_edit()
{
	local key value

	mkdir -p "$EDIT"
	edit_git init --quiet --template= --initial-branch="$SERIES"
	edit_git config core.bare false
	edit_git config core.autocrlf false
	edit_git config gc.auto 0
	for key in user.name user.email; do
		! value=$(git -C "$ROOT" config --local "$key" 2>/dev/null) ||
			edit_git config "$key" "$value"
	done
	{
		printf '%s\n' include/ scripts/
		base_git diff-tree -r --name-only base "$1"
		touched_by "${written[@]}"
	} | sed -n 's,/[^/]*$,,p' | edit_git sparse-checkout set --cone --stdin
}

# open_edit START TOP: make $EDIT, or bring it to those commits.
open_edit()
{
	local final=$EDIT

	# Under another name until it is whole.
	if [ ! -e "$final" ]; then
		EDIT=edit/.new
		rm -rf "$EDIT"
		create_edit "$2"
	fi
	copy_objects "$2"
	edit_git checkout --quiet --no-overwrite-ignore -B "$SERIES" "$2"
	edit_git update-ref refs/tags/start "$1"
	mark_refreshed "$2"
	rm -f "$EDIT/.git/merged"
	[ "$EDIT" = "$final" ] || mv -T "$EDIT" "$final"
	EDIT=$final
}

# draft COMMIT: add it to "drafts" as a patch file, if one can hold all of it.
draft()
{
	local -x GIT_ALTERNATE_OBJECT_DIRECTORIES=\"$ROOT/$EDIT/.git/objects\"
	local subject file

	subject=$(base_git log -1 --format=%s "$1")
	[[ ! $subject =~ ^(fixup|squash|amend)! ]] ||
		die "$EDIT has the commit '$subject'" \
		    "Fold it in: git -C $EDIT rebase -i --autosquash start"
	! base_git diff-tree --quiet "$1^" "$1" ||
		die "the commit '$subject' in $EDIT is empty" "Drop it."
	[ ! -f "$(recipe_of "$SERIES")" ] ||
		base_git diff-tree --quiet "$1^" "$1" -- "$(home_of "$SERIES")" ||
		die "the commit '$subject' changes $(home_of "$SERIES")" \
		    "Make that change in selftests/: its patch is generated."
	file=$(format_commit "$1" 1 "$SCRATCH/draft-$1")
	[ "$({ patch_field "$file" Subject; mail_part "$file" message; patch_notes "$file"; } |
	     tr -d '[:space:]')" = "$(base_git log -1 --format=%B "$1" | tr -d '[:space:]')" ] ||
		die "'git am' would lose part of the message of '$subject'" \
		    "Reword it: no [tag] or Re: before the subject, no From: on the" \
		    "first line, and no line that starts like a diff."
	drafts+=("$file")
}

# The tests that a patch carries are written anew, which would lose an edit.
need_unedited_tests()
{
	local file

	while IFS= read -r file; do
		cmp -s "$EDIT/$file" "$ROOT/selftests/${file##*/}" ||
			die "$EDIT changes $file" \
			    "Make that change in selftests/, and commit only a copy of a new test."
	done < <(edit_git diff --name-only --no-renames --diff-filter=AM \
			  refs/tags/refreshed HEAD -- "$SELFTESTS_HOME")
}

# Set "drafts" to the commits of $EDIT. They are read through the base's
# repository, so that no setting of the user's can reach the result.
draft_commits()
{
	local commit

	files_unchanged ||
		die "both $EDIT and the patch files have changed since 'make edit'" \
		    "Set your commits aside, open the files, and pick from 'mine':" \
		    "git -C $EDIT branch mine && git -C $EDIT reset --hard refreshed" \
		    "make edit SERIES=$SERIES BASE=$BASE"
	edit_git merge-base --is-ancestor refs/tags/start HEAD ||
		die "a commit at or below the tag 'start' was changed in $EDIT" \
		    "It belongs to another series. Rebase this one back onto the tag."
	[ -z "$(edit_git rev-list --merges refs/tags/start..HEAD)" ] ||
		die "$EDIT has a merge commit" "Flatten it: git -C $EDIT rebase start"
	! carries_tests "$SERIES" || [ -e "$EDIT/.git/merged" ] || need_unedited_tests
	drafts=()
	for commit in $(edit_git rev-list --reverse refs/tags/start..HEAD); do
		draft "$commit"
	done
}
