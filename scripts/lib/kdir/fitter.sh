# SPDX-License-Identifier: GPL-2.0
# Fitting patches to the user's tree, once that is the base. Call these from
# $ROOT, with $SCRATCH.
#
# Every patch gives one commit, as on a pinned base. It is an empty one if the
# patch is not applied.
. "${BASH_SOURCE%/*}/rebased.sh"

fit_git()
{
	GIT_INDEX_FILE=$SCRATCH/fit.index base_git "$@"
}

# as_pinned PATCH...: write the last to $SCRATCH/pinned.patch as it is on the
# pinned base, and copy here the files that it changes there. A merge needs them.
as_pinned()
{
	local here=$BASE_DIR/git

	(
		switch_base "$BASE"
		fetch_base
		commit=$(commit_of base "$@") || exit
		base_git format-patch -1 --stdout --no-renames --full-index "$commit" >"$SCRATCH/pinned.patch"
		base_git diff-tree -r --diff-filter=a "$commit^" "$commit" | cut -d' ' -f3 |
			base_git pack-objects --quiet --stdout | plain_git --git-dir="$here" unpack-objects -q
	)
}

# original_of PATCH: what it is a copy of, or itself. An early point release may be
# nearer to the kernel before it than to our base.
original_of()
{
	local name=${1#"backports/$BASE/"}

	if [ "$name" = "$1" ]; then echo "$1"; else echo "${FOLDER[${name%/*}]}/${1##*/}"; fi
}

is_prerequisite()
{
	# shellcheck disable=SC2086 # names
	among "$1" "$(series_patches $BASE_PREREQUISITES)"
}

# fit_patch PARENT FILE PATCH...: FILE stands for the last patch. Print how it
# went, and the result. A prerequisite that conflicts is most often a fix that the
# tree has in another form.
fit_patch()
{
	local parent=$1 file=$2 patch=${!#} how=present result=$1 original
	shift 2

	original=$(original_of "$patch")
	need_mail "$file"
	fit_git read-tree "$parent"
	if dropped "$file" || kdir_has_subject "$patch" ||
	   mail_part "$file" diff | fit_git apply --cached --check --reverse "${BASE_OMIT[@]}" 2>/dev/null; then
		:
	elif result=$(commit_of "$parent" "$file" 2>/dev/null); then
		echo "applied $result"
		return
	elif [ "$original" != "$patch" ] && result=$(commit_of "$parent" "$original" 2>/dev/null); then
		how=original
	else
		as_pinned "$@"
		if fit_git apply --cached --3way --whitespace=nowarn "$SCRATCH/pinned.patch" 2>/dev/null; then
			result=$(fit_git write-tree)
			base_git diff-tree --quiet "$parent" "$result" || how=merged
		elif has_resolution "$patch" && result=$(commit_of "$parent" "rebased/$patch" 2>/dev/null); then
			how=borrowed
		elif is_prerequisite "$patch"; then
			how=left-out result=$parent
		else
			echo "conflict $parent"
			return
		fi
	fi
	result=$(commit_as "$patch" "$result" "$parent")
	echo "$how $result"
}

# Print the tree's commit, with those of the base's early fixes that it lacks. Two
# lines of context must match. A merge would fetch the fixes' own base, even for a
# tree that has them in another form.
mended_tree()
{
	local commit patch

	commit=$(base_git rev-parse base)
	for patch in $(base_field "$BASE" early-fixes); do
		[ -f "$patch" ] || die "there is no $patch" "Correct early-fixes in scripts/bases/$BASE.base."
		fit_git read-tree "$commit"
		mail_part "$patch" diff | fit_git apply --cached -C2 --whitespace=nowarn 2>/dev/null || continue
		commit=$(commit_as "$patch" "$(fit_git write-tree)" "$commit") || exit
	done
	echo "$commit"
}

# fit_patches PATCH...: a line "HOW COMMIT PATCH" for each, up to the first whose
# HOW is "conflict"; that one has its parent.
fit_patches()
{
	local commit how file memo i

	commit=$(mended_tree) || exit
	mkdir -p "$BASE_DIR/fit"
	for ((i = 1; i <= $#; i++)); do
		file=$(file_for_kdir "${!i}")
		memo=$BASE_DIR/fit/$({ echo "$commit $BASE"; cat -- "$file" rebased/"${!i}"*; } | digest)
		if [ ! -s "$memo" ]; then
			fit_patch "$commit" "$file" "${@:1:i}" >"$SCRATCH/fitted"
			mv "$SCRATCH/fitted" "$memo"
		fi
		read -r how commit <"$memo"
		echo "$how $commit ${!i}"
		[ "$how" != conflict ] || break
	done
}

# Filter those lines: tell of each patch that did not simply apply.
tell_fit()
{
	sed -nE -e 's/^present [^ ]+ /In the tree already: /p' \
	    -e 's/^merged [^ ]+ /Merged three ways: /p' \
	    -e 's/^original [^ ]+ /Applied the original in place of: /p' \
	    -e 's/^borrowed [^ ]+ /Applied the copy in rebased\/ of: /p' \
	    -e 's/^left-out [^ ]+ /Left out, as a prerequisite that conflicts: /p'
}

# fitted_commit LINES: the last of them, or fail.
fitted_commit()
{
	local how commit patch

	read -r how commit patch <<<"${1##*$'\n'}"
	[ "$how" != conflict ] ||
		die "$patch conflicts with $KDIR" \
		    "It is in its form for Linux $BASE; BASE=name chooses another." \
		    "To resolve it: make rebase SERIES=$SERIES KDIR=$(printf %q "$KDIR")"
	echo "$commit"
}
