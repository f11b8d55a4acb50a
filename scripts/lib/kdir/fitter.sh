# SPDX-License-Identifier: GPL-2.0
# Fitting patches to the user's tree, once that is the base. Every target that takes
# KDIR does it here. Call these from $ROOT, with $SCRATCH.
#
# The result is a line "HOW COMMIT PATCH" for each patch. The commit is an empty one if
# the patch is not applied, so that every patch gives one, as on a pinned base.
. "${BASH_SOURCE%/*}/rebased.sh"

fit_git()
{
	GIT_INDEX_FILE=$SCRATCH/fit.index base_git "$@"
}

# fit_apply FILE OPTION...: to the index.
fit_apply()
{
	mail_part "$1" diff | fit_git apply --cached --whitespace=nowarn "${BASE_OMIT[@]}" "${@:2}" 2>/dev/null
}

# as_pinned PATCH...: print a file with the last as it is on the pinned base, and copy
# here the files that it changes there. A merge needs them.
as_pinned()
{
	local here=$BASE_DIR/git BASE_DIR BASE_TITLE="Linux $BASE" commit

	BASE_DIR=$(base_dir "$BASE")
	BASE_TREE='' fetch_base
	commit=$(commit_of base "$@") || exit
	base_git format-patch -1 --stdout --no-renames --full-index "$commit" >"$SCRATCH/$commit.patch"
	base_git diff-tree -r --diff-filter=a "$commit^" "$commit" | cut -d' ' -f3 |
		base_git pack-objects --quiet --stdout | plain_git --git-dir="$here" unpack-objects -q
	echo "$SCRATCH/$commit.patch"
}

# fit_patch PARENT FILE PATCH...: FILE stands for the last patch. Print how it went, and
# a commit or tree with the result. An early point release may be nearer to the kernel
# before it than to our base, and so to the original of a copy.
fit_patch()
{
	local parent=$1 file=$2 patch=${!#} other result

	need_no_markers "$file" "$file" "Finish that merge, or remove the file if it is in rebased/."
	need_mail "$file"
	other=$(original_of "$patch")
	fit_git read-tree "$parent"
	if is_dropped "$file" || kdir_has_subject "$patch" || fit_apply "$file" --check --reverse; then
		echo "present $parent"
	elif result=$(commit_of "$parent" "$file" 2>/dev/null); then
		echo "applied $result"
	elif [[ $other != "$patch" && $patch != kernels/module/* ]] &&
	     result=$(commit_of "$parent" "$other" 2>/dev/null); then
		echo "original $result"
	elif need_sound_diff "$file"; fit_apply "$file" -C2; then
		echo "near $(fit_git write-tree)"
	elif has_role "$patch" early-fix; then
		# A merge would fetch the fix's own base, even for a tree that has it in another form.
		echo "left-out $parent"
	elif other=$(as_pinned "${@:3}") || exit; fit_apply "$other" --3way; then
		result=$(fit_git write-tree)
		if base_git diff-tree --quiet "$parent" "$result"; then echo "present $parent"; else echo "merged $result"; fi
	elif other=$(resolution "$patch"); [ -n "$other" ] && ! is_dropped "$other" &&
	     result=$(commit_of "$parent" "$other" 2>/dev/null); then
		need_no_markers "$other" "$other" "Finish that merge, or remove the file."
		echo "borrowed $result"
	elif has_role "$(basename -- "${patch%/*}")" always; then
		# Most often a fix that the tree has in another form
		echo "left-out $parent"
	else
		echo "conflict $parent"
	fi
}

# Print the patches of the series that the tree has whole, ours or its own. One by one, a
# later patch would hide an earlier. What always goes underneath is for a kernel that is
# getting the feature.
patches_in_kdir()
{
	local names name patches

	names=$(applied_series "$SERIES")
	for name in $names; do
		lines patches series_patches "$name"
		if kdir_has_patches "${patches[@]}" || kdir_has_own "$name" ||
		   { has_role "$name" always && kdir_has_own "$MAIN_SERIES"; }; then
			printf '%s\n' "${patches[@]}"
		fi
	done
}

# fit_patches START COUNT PATCH...: those after the first COUNT, which only say what
# they sit on in the pinned base. Stop at the first whose HOW is "conflict".
fit_patches()
{
	local commit=$1 first=$(($2 + 1)) had how result file memo i
	shift 2

	had=$(patches_in_kdir)
	mkdir -p "$BASE_DIR/fitted"
	for ((i = first; i <= $#; i++)); do
		file=$(file_for_kdir "${!i}")
		memo=$BASE_DIR/fitted/$({
			echo "$commit $BASE ${BASE_OMIT[*]} ${VALUES[base/$BASE/always]} ${VALUES[base/$BASE/early-fix]}"
			cat -- "$file" "$(original_of "${!i}")" "$(resolution "${!i}" | grep . || echo /dev/null)"
		} | digest)
		if grep -qxF -- "${!i}" <<<"$had"; then
			how=present result=$commit
		else
			[ -s "$memo" ] || { fit_patch "$commit" "$file" "${@:1:i}" >"$SCRATCH/how"; mv "$SCRATCH/how" "$memo"; }
			read -r how result <"$memo"
		fi
		case $how in
		conflict) echo "$how $commit ${!i}"; return ;;
		applied) commit=$result ;;
		*) commit=$(commit_as "${!i}" "$result" "$commit" ' ') ;;
		esac
		echo "$how $commit ${!i}"
	done
}

# fit_stack PATCH...: fit them to the tree, above those of the base's early fixes that it
# lacks. Each of these has the HOW "added".
fit_stack()
{
	local commit fixes patch how result

	[ "$SERIES" = all ] || refuse_own "$SERIES" "Leave out BASE and SERIES. Nothing was changed."
	commit=$(base_git rev-parse base)
	fixes=$(early_fixes)
	for patch in $fixes; do
		result=$(fit_patch "$commit" "$patch" "$patch")
		read -r how result <<<"$result"
		[[ $how == applied || $how == near ]] || continue
		commit=$(commit_as "$patch" "$result" "$commit" ' ')
		echo "added $commit $patch"
	done
	fit_patches "$commit" 0 "$@"
}

# Filter those lines: tell of each patch that did not simply apply.
tell_fit()
{
	sed -nE -e 's/^present [^ ]+ /In the tree already: /p' \
	    -e 's/^added [^ ]+ /Added a fix that the tree lacks: /p' \
	    -e 's/^near [^ ]+ /Applied with two lines of context: /p' \
	    -e 's/^merged [^ ]+ /Merged three ways: /p' \
	    -e 's/^original [^ ]+ /Applied the original in place of: /p' \
	    -e 's/^borrowed [^ ]+ /Applied the copy in rebased\/ of: /p' \
	    -e 's/^left-out [^ ]+ /Left out, as a prerequisite that conflicts: /p'
}

# Filter those lines: keep the patches that change the tree.
taken()
{
	matching -vE '^(present|left-out) '
}

# fitted_commit LINES: the last of them, or fail.
fitted_commit()
{
	local how commit patch

	read -r how commit patch <<<"${1##*$'\n'}"
	[ "$how" != conflict ] ||
		die "$patch conflicts with $BASE_TITLE; nothing there was changed" \
		    "It is in its form for Linux $BASE; BASE=name chooses another." \
		    "To resolve it: make rebase SERIES=$SERIES KDIR=$(printf %q "$BASE_TITLE")"
	echo "$commit"
}
