# SPDX-License-Identifier: GPL-2.0
# The user's own kernel tree, $KDIR.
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

need_committed_kdir()
{
	local changes

	kdir_is_git ||
		die "$KDIR is not the top of a git tree that has a commit" \
		    "Commit its files, or use quilt: see docs/workflow.md."
	changes=$(kdir_git -c color.status=never status --porcelain --untracked-files=no)
	[ -z "$changes" ] ||
		die "$KDIR has uncommitted changes: $(cut -c4- <<<"$changes" |
			sed -n 1,5p | paste -sd' ')" "Commit or stash them. Nothing was changed."
}

# kdir_has_symbol NAME: whether it has a version of that series, ours or not.
kdir_has_symbol()
{
	local symbol file

	read -r symbol file <<<"${VALUES[$1/symbol]}"
	[ -n "$file" ] || return 1
	grep -qsw -- "$symbol" "$KDIR/$file" ||
		{ kdir_is_git && kdir_git grep -qw -e "$symbol" HEAD -- "$file"; }
}

# A sandbox at its HEAD. New objects stay in the sandbox.
kdir_sandbox()
{
	new_sandbox "$(kdir_git rev-parse --path-format=absolute --git-path shallow)"
	kdir_git rev-parse --path-format=absolute --git-path objects \
		>"$SCRATCH/sandbox/.git/objects/info/alternates"
	sandbox_git checkout --quiet --detach "$(kdir_git rev-parse HEAD)"
}

# kdir_has_patches PATCH...: they can be taken off HEAD, or its recent history
# has all their subjects.
kdir_has_patches()
{
	local patch i

	kdir_is_git && kdir_sandbox || return 1
	for ((i = $#; i > 0; i--)); do
		mail_part "${!i}" diff |
			sandbox_git apply --cached --reverse "${BASE_OMIT[@]}" 2>/dev/null || break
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
