# SPDX-License-Identifier: GPL-2.0
# Merging $SERIES three ways onto a commit that it no longer applies to.
#
# "git am -3" finds each file as the patch knew it by the id on its "index" line.
# Applying the stack as it used to be brings those files into being.
# shellcheck disable=SC2030,SC2031 # QUEUE changes for one state only
. "${BASH_SOURCE%/*}/../stack/copies.sh"
. "${BASH_SOURCE%/*}/repository.sh"

# The subject of a patch that is folded into the copy before it.
FOLLOW='Follow the original'

# formerly PATH COMMAND...: run it in each earlier state of the patches: before
# this refresh, before those of single series, and as PATH was last committed.
formerly()
{
	local past dir

	past=$(mktemp -d "$SCRATCH/past.XXXXXX")
	(cd "$ROOT" && git archive "$(git log -1 --format=%H -- "$1")" | tar -xC "$past") \
		2>/dev/null || true
	for dir in "$ROOT" "$ROOT/edit/.former" "$past"; do
		(cd "$dir" && QUEUE=$dir && load_manifests && "${@:2}") 2>/dev/null || true
	done
}

# origin_commit TEST...: the origin base up to the first patch of $SERIES that
# passes the test, which gets the patch as its last argument.
origin_commit()
(
	switch_base "$BASE_HOME"
	commit=$(commit_after patches_below "$SERIES") || exit
	for patch in $(original_patches "$SERIES"); do
		commit=$(commit_of "$commit" "$patch") || exit
		! "$@" "$patch" || { echo "$commit"; break; }
	done
)

# rebased OLD NEW FILE...: OLD, with what has changed below it by NEW.
rebased()
{
	local commit=$1 file

	for file in "${@:3}"; do
		{ base_git cat-file blob "$1:$file" >"$SCRATCH/own" &&
			base_git cat-file blob "$1^:$file" >"$SCRATCH/then" &&
			base_git cat-file blob "$2^:$file" >"$SCRATCH/now"; } || continue
		base_git merge-file --ours "$SCRATCH"/{own,then,now}
		commit=$(commit_file "$commit" "$file" "$SCRATCH/own")
	done 2>/dev/null
	echo "$commit"
}

# follow_original COPY ORIGINAL: print the name of a patch with what has changed
# in the original since it was copied, if anything has.
follow_original()
{
	local old new files file

	old=$(formerly "$1" origin_commit made_from "$QUEUE/$1" | sed -n 1p)
	[ -n "$old" ] ||
		die "git has no commit with $1 and the original that it was made from" \
		    "Restore the committed copy, or remove it to port the patch afresh."
	new=$(origin_commit test "$2" =)
	lines files touched_by "$1" "$2"
	old=$(on_base "$BASE_HOME" rebased "$old" "$new" "${files[@]}")
	file=$(mktemp "$SCRATCH/follow.XXXXXX")
	printf 'From: <%s>\nDate: %s\nSubject: %s\n\n---\n' "$(patch_field "$2" Email)" \
	       "$(patch_field "$2" Date)" "$FOLLOW" >"$file"
	on_base "$BASE_HOME" base_git diff-tree -p --exit-code --full-index \
		"$old" "$new" -- "${files[@]}" >>"$file" || echo "$file"
}

# three_way GIT FOLDER PATCH...: apply them in that repository, with the
# resolutions that rerere has recorded. Fail at a new conflict, and stay there.
three_way()
{
	local git=$1 args=("${AM[@]}" --3way --rerere-autoupdate "${BASE_OMIT[@]}")
	local patch id repository

	mkdir -p edit/.rr-cache
	[ -e "$2/.git/rr-cache" ] || ln -sfr edit/.rr-cache "$2/.git/rr-cache"
	for patch in "${@:3}"; do
		args+=("$(mktemp "$SCRATCH/am.XXXXXX")")
		mail_part "$patch" mail >"${args[-1]}"
		for id in $(mail_part "$patch" diff | sed -n 's/^index \([0-9a-f]*\)\.\..*/\1/p'); do
			for repository in "$CACHE_DIR"/bases/*/git edit/*/.git; do
				plain_git --git-dir="$repository" cat-file blob "$id" >"$SCRATCH/blob" ||
					continue
				"$git" hash-object -w --stdin <"$SCRATCH/blob"
				break
			done
		done
	done
	until "$git" "${args[@]}"; do
		[ -z "$("$git" ls-files --unmerged)" ] && ! "$git" diff --cached --quiet ||
			return 1
		args=(am --continue)
	done
} >"$SCRATCH/merge.log" 2>&1

# stop_at_conflict START PATCH...: leave it in an edit tree for the user.
stop_at_conflict()
{
	local verb=am old files

	if [ -e "$EDIT" ] && has_new_commits; then
		verb=rebase
		copy_objects "$1"
		old=$(edit_git rev-parse refs/tags/start)
		edit_git update-ref refs/tags/start "$1"
		! git -C "$EDIT" rebase --onto "$1" "$old" >/dev/null 2>&1 ||
			die "$EDIT had to be rebased" "Look at it, and run this again."
	else
		open_edit "$1" "$1"
		# git am leaves the notes out.
		touch "$EDIT/.git/merged"
		three_way edit_git "$EDIT" "${@:2}" || true
	fi
	files=$(edit_git diff --name-only --diff-filter=U | xargs)
	: "${files:=by hand ($(sed -n 's/^error: //p' "$SCRATCH/merge.log" | paste -sd' '))}"
	die "the series $SERIES conflicts on Linux $BASE, in $EDIT; no patch file was changed" \
	    "Resolve $files there, then:" \
	    "git -C $EDIT add -u && git -C $EDIT $verb --continue" \
	    "When that has taken all the patches, run this again."
}

# merge_onto START PATCH...: print the last commit, or stop at a conflict.
merge_onto()
{
	local base

	for base in $BASE $(! copied "$SERIES" || echo "$BASE_HOME"); do
		on_base "$base" formerly "${FOLDER[$SERIES]}" commit_after stack_patches
	done >/dev/null
	base_sandbox "$1"
	# A merge needs its files checked out.
	touched_by "${@:2}" | sed 's,^,/,' | sandbox_git sparse-checkout set --no-cone --stdin
	three_way sandbox_git "$SCRATCH/sandbox" "${@:2}" || stop_at_conflict "$@"
	sandbox_git rev-parse HEAD
}
