# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The user's own kernel tree, $KDIR.

# Make KDIR absolute, and fail unless it is the top of a kernel's source.
check_kdir()
{
	[ -n "${KDIR:-}" ] ||
		die "KDIR is not set" "Name your kernel git tree: KDIR=path"
	[[ $KDIR != \~/* ]] || KDIR=$HOME/${KDIR#*/}
	[ -d "$KDIR" ] || die "there is no folder $KDIR" "Correct KDIR."
	KDIR=$(realpath -- "$KDIR")
	[[ -f $KDIR/Kbuild && -f $KDIR/MAINTAINERS ]] ||
		die "$KDIR is not a Linux kernel tree" \
		    "Set KDIR to the top of one, where Kbuild and MAINTAINERS are."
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

# Has it IFF_BACKPRESSURE, be that ours or upstream's?
kdir_has_feature()
{
	local header=include/uapi/linux/if_tun.h

	grep -qsw IFF_BACKPRESSURE "$KDIR/$header" ||
		{ kdir_is_git && kdir_git grep -qw IFF_BACKPRESSURE HEAD -- "$header"; }
}

# kdir_has_patches PATCH...: they can be taken off HEAD, or its recent history
# has all their subjects. Needs $SCRATCH.
kdir_has_patches()
{
	local patch subject recent i

	kdir_is_git || return 1
	trial_open || return 1
	for ((i = $#; i > 0; i--)); do
		trial_apply --reverse <"$ROOT/${!i}" 2>/dev/null || break
	done
	[ "$i" -gt 0 ] || return 0

	recent=$(kdir_git log -n 500 --no-show-signature --format=%s)
	for patch; do
		subject=$(git mailinfo /dev/null /dev/null <"$ROOT/$patch" |
			  sed -n 's/^Subject: //p')
		grep -qxF -- "$subject" <<<"$recent" &&
			! grep -qxF -- "Revert \"$subject\"" <<<"$recent" || return 1
	done
}

# trial_git: git there, with the index and any new objects in $SCRATCH.
trial_git()
{
	GIT_INDEX_FILE=$SCRATCH/trial/index GIT_OBJECT_DIRECTORY=$SCRATCH/trial/objects \
		kdir_git -c index.sparse=false "$@"
}

# Start a trial at HEAD.
trial_open()
{
	mkdir -p "$SCRATCH/trial/objects/"{info,pack}
	kdir_git rev-parse --path-format=absolute --git-path objects \
		>"$SCRATCH/trial/objects/info/alternates"
	rm -f "$SCRATCH/trial/index"
	trial_git read-tree HEAD
}

trial_apply()
{
	trial_git apply --cached --whitespace=nowarn --no-ignore-whitespace \
		  "${BASE_OMIT[@]}" "$@"
}
