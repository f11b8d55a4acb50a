# SPDX-License-Identifier: GPL-2.0
# What the user's own kernel tree, $KDIR, is and has. Nothing here writes to it.
. "${BASH_SOURCE%/*}/../stack/commits.sh"
. "${BASH_SOURCE%/*}/../stack/series.sh"

# Make KDIR absolute, and fail unless it is the top of a kernel's source.
check_kdir()
{
	local why

	[ -n "${KDIR:-}" ] ||
		die "KDIR is not set" "Name your kernel git tree: KDIR=path"
	[[ $KDIR != \~/* ]] || KDIR=$HOME/${KDIR#*/}
	[ -d "$KDIR" ] || die "there is no folder $KDIR" "Correct KDIR."
	KDIR=$(realpath -- "$KDIR")
	[[ -f $KDIR/Kbuild && -f $KDIR/MAINTAINERS ]] ||
		{ kdir_is_git && kdir_git rev-parse HEAD:Kbuild HEAD:MAINTAINERS &>/dev/null; } ||
		die "$KDIR is not a Linux kernel tree" \
		    "Set KDIR to the top of one, where Kbuild and MAINTAINERS are."
	[ ! -e "$KDIR/.git" ] || why=$(kdir_git rev-parse --git-dir 2>&1) ||
		die "git refuses the tree $KDIR" "$why"
}

# git there, with the user's configuration. Looking writes nothing.
kdir_git()
{
	GIT_OPTIONAL_LOCKS=0 git -C "$KDIR" -c core.splitIndex=false "$@"
}

kdir_is_git()
{
	[ "$(kdir_git rev-parse --show-toplevel 2>/dev/null)" = "$KDIR" ] &&
		kdir_git rev-parse -q --verify HEAD >/dev/null
}

need_git_kdir()
{
	kdir_is_git ||
		die "$KDIR is not the top of a git tree that has a commit" \
		    "Commit its files, or use quilt: see docs/workflow.md."
}

need_committed_kdir()
{
	local changes

	need_git_kdir
	changes=$(kdir_git -c color.status=never status --porcelain --untracked-files=no)
	[ -z "$changes" ] ||
		die "$KDIR has uncommitted changes: $(cut -c4- <<<"$changes" |
			sed -n 1,5p | paste -sd' ')" "Commit or stash them. Nothing was changed."
}

# kdir_has_word WORD FILE
kdir_has_word()
{
	grep -qsw -- "$1" "$KDIR/$2" || kdir_git grep -qw -e "$1" HEAD -- "$2"
}

# kdir_lacks_word WORD FILE: it has the file, but not that in it.
kdir_lacks_word()
{
	kdir_git cat-file -e "HEAD:$2" 2>/dev/null && ! kdir_has_word "$@"
}

# kdir_has_own NAME: whether it has a version of that series which is not ours.
kdir_has_own()
{
	local symbol file patches

	read -r symbol file <<<"${VALUES[$1/symbol]}"
	[ -n "$file" ] && kdir_has_word "$symbol" "$file" &&
		lines patches series_patches "$1" && ! kdir_has_patches "${patches[@]}"
}

# refuse_own NAME NEXT-STEP
refuse_own()
{
	! kdir_has_own "$1" ||
		die "$BASE_TITLE already has ${VALUES[$1/symbol]%% *}, and so its own version of $1" "$2"
}

# Let base_git work on KDIR's objects, with its HEAD as the tag "base". New
# objects stay in $SCRATCH.
kdir_as_base()
{
	BASE_DIR=$SCRATCH/target
	[ ! -d "$BASE_DIR" ] || return 0
	plain_git init --quiet --bare --template= "$BASE_DIR/git"
	ln -s "$KDIR" "$BASE_DIR/src"
	ln -s "$(kdir_git rev-parse --path-format=absolute --git-path shallow)" "$BASE_DIR/git/shallow"
	kdir_git rev-parse --path-format=absolute --git-path objects \
		>"$BASE_DIR/git/objects/info/alternates"
	base_git tag base "$(kdir_git rev-parse HEAD)"
}

# kdir_has_patches PATCH...: they can be taken off HEAD, or its recent history
# has all their subjects.
kdir_has_patches()
{
	local -x GIT_INDEX_FILE=$SCRATCH/has.index
	local BASE_DIR files patch i

	kdir_as_base
	lines files touched_by "$@"
	rm -f "$GIT_INDEX_FILE"
	base_git ls-tree -r base -- "${files[@]}" | base_git update-index --index-info
	for ((i = $#; i > 0; i--)); do
		mail_part "${!i}" diff |
			base_git apply --cached --reverse "${BASE_OMIT[@]}" 2>/dev/null || break
	done
	[ "$i" -gt 0 ] || return 0

	for patch; do kdir_has_subject "$patch" || return; done
}

# kdir_has_subject PATCH: in about three releases. The newest mention decides.
kdir_has_subject()
{
	local subject

	[ -e "$SCRATCH/recent" ] ||
		kdir_git log -n 50000 --no-show-signature --format=%s >"$SCRATCH/recent"
	subject=$(patch_field "$1" Subject)
	[ "$(grep -am1 -xF -e "$subject" -e "Revert \"$subject\"" "$SCRATCH/recent")" = "$subject" ]
}
