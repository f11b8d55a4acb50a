# SPDX-License-Identifier: GPL-2.0
# Merging $SERIES three ways onto a commit that it no longer applies to.
#
# "git am -3" finds each file as the patch knew it by the id on its "index" line.
# Applying the stack as it used to be brings those files into being.
# shellcheck disable=SC2030,SC2031 # QUEUE changes for one state only
. "${BASH_SOURCE%/*}/../stack/copies.sh"
. "${BASH_SOURCE%/*}/repository.sh"

# The subject of a patch that is folded into those before it.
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
		(cd "$dir" && QUEUE=$dir && load_manifests && load_kernels && switch_base "$BASE" &&
			 "${@:2}") 2>/dev/null || true
	done
}

# origin_commit TEST...: the origin base up to the first patch of $SERIES that
# passes the test, which gets the patch as its last argument.
origin_commit()
(
	switch_base "$(home_base "$SERIES")"
	commit=$(commit_after patches_below "$SERIES") || exit
	for patch in $(original_patches "$SERIES"); do
		commit=$(commit_of "$commit" "$patch") || exit
		! "$@" "$patch" || { echo "$commit"; break; }
	done
)

# following PATCH OLD NEW FILE...: print the name of a patch with what has changed in
# those files, if anything has. It has the author of PATCH.
following()
{
	local file

	file=$(mktemp "$SCRATCH/follow.XXXXXX")
	printf 'From: <%s>\nDate: %s\nSubject: %s\n\n---\n' "$(patch_field "$1" Email)" \
	       "$(patch_field "$1" Date)" "$FOLLOW" >"$file"
	base_git diff-tree -p --exit-code --full-index "$2" "$3" -- "${@:4}" >>"$file" || echo "$file"
}

# follow_original COPY ORIGINAL: print the name of a patch with what has changed
# in the original since it was copied, if anything has.
follow_original()
{
	local old new files home

	home=$(home_base "$SERIES")
	on_base "$home" fetch_base
	old=$(formerly "$1" origin_commit made_from "$QUEUE/$1" | sed -n 1p)
	[ -n "$old" ] ||
		die "git has no commit with $1 and the original that it was made from" \
		    "Restore the committed copy, or remove it to port the patch afresh."
	new=$(origin_commit test "$2" =)
	lines files touched_by "$1" "$2"
	# What has changed below the original is not its own change.
	old=$(on_base "$home" merged_tree "$old^" "$old" "$new^" "${files[@]}")
	on_base "$home" following "$2" "$old" "$new" "${files[@]}"
}

# three_way FOLDER PATCH...: apply them in that repository, with the resolutions that
# rerere has recorded. Fail at a new conflict, and stay there.
three_way()
{
	local args=("${AM[@]}" --3way --rerere-autoupdate "${BASE_OMIT[@]}") git=(edit_git "$1")
	local patch id repository

	[ "$1" != "$SCRATCH/sandbox" ] || git=(sandbox_git)
	mkdir -p edit/.rr-cache
	[ -e "$1/.git/rr-cache" ] || ln -sfr edit/.rr-cache "$1/.git/rr-cache"
	for patch in "${@:2}"; do
		args+=("$(mktemp "$SCRATCH/am.XXXXXX")")
		mail_part "$patch" mail >"${args[-1]}"
		for id in $(mail_part "$patch" diff | sed -n 's/^index \([0-9a-f]*\)\.\..*/\1/p'); do
			for repository in "$CACHE_DIR"/bases/*/git edit/*/.git; do
				plain_git --git-dir="$repository" cat-file blob "$id" >"$SCRATCH/blob" ||
					continue
				"${git[@]}" hash-object -w --stdin <"$SCRATCH/blob"
				break
			done
		done
	done
	until "${git[@]}" "${args[@]}"; do
		[ -z "$("${git[@]}" ls-files --unmerged)" ] && ! "${git[@]}" diff --cached --quiet ||
			return 1
		args=(am --continue)
	done
} >"$SCRATCH/merge.log" 2>&1

# stop_at_conflict EDIT START PATCH...: leave it there for the user.
stop_at_conflict()
{
	local edit=$1 verb=am old files

	if [ -e "$edit" ] && has_new_commits "$edit"; then
		copy_objects "$edit" "$2"
		old=$(edit_git "$edit" rev-parse refs/tags/start)
		edit_git "$edit" update-ref refs/tags/start "$2"
		if ! git -C "$edit" rebase --onto "$2" "$old" >/dev/null 2>&1; then
			verb=rebase
		elif [[ ${!#} != "$SCRATCH"/follow.* ]] || three_way "$edit" "${!#}"; then
			die "$edit had to be rebased" "Look at it, and run this again."
		fi
	else
		open_edit "$edit" "$2" "${@:2}"
		# git am leaves the notes out.
		touch "$edit/.git/merged"
		three_way "$edit" "${@:3}" || true
	fi
	files=$(edit_git "$edit" diff --name-only --diff-filter=U | xargs)
	: "${files:=by hand ($(sed -n 's/^error: //p' "$SCRATCH/merge.log" | paste -sd' '))}"
	die "the series $SERIES conflicts on Linux $BASE, in $edit; no patch file was changed" \
	    "Resolve $files there, then:" \
	    "git -C $edit add -u && git -C $edit $verb --continue" \
	    "When that has taken all the patches, run this again."
}

# merge_onto EDIT START PATCH...: print the last commit, or stop at a conflict.
merge_onto()
{
	local base

	for base in $({ echo "$BASE"; home_base "$SERIES"; } | uniq); do
		on_base "$base" formerly "${FOLDER[$SERIES]}" commit_after stack_patches
	done >/dev/null
	base_sandbox "$2"
	# A merge needs its files checked out.
	touched_by "${@:3}" | sed 's,^,/,' | sandbox_git sparse-checkout set --no-cone --stdin
	three_way "$SCRATCH/sandbox" "${@:3}" || stop_at_conflict "$@"
	sandbox_git rev-parse HEAD
}
