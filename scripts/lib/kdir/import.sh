# SPDX-License-Identifier: GPL-2.0
# Making $KDIR the base. Its commits are copied into the cache, so the tree is
# only read, and what was built in it or is not checked out does not matter.
. "${BASH_SOURCE%/*}/../posting/target.sh"

# kdir_lacks 'WORD FILE'
kdir_lacks()
{
	kdir_git cat-file -e "HEAD:${1#* }" 2>/dev/null &&
		! kdir_git grep -qw -e "${1%% *}" HEAD -- "${1#* }"
}

# Print the base whose form of the patches suits KDIR. Of the older kernels, it is
# the one that lacks the most, and nothing that the tree has.
form_for_kdir()
(
	scratch
	cd "$ROOT" || exit
	form=$(base_for_kdir) most=0
	[ "$form" != "$BASE" ] || for base in $(bases_with lacks); do
		lines lacking base_field "$base" lacks
		# shellcheck disable=SC2154 # lines sets it
		for line in "${lacking[@]}"; do kdir_lacks "$line" || continue 2; done
		[ ${#lacking[@]} -le "$most" ] || form=$base most=${#lacking[@]}
	done
	echo "$form"
)

need_recent_kdir()
{
	local line

	line=$(base_field "$BASE" requires)
	[ -z "$line" ] || ! kdir_lacks "$line" ||
		die "$KDIR is too old: it has no ${line%% *}()" \
		    "The oldest kernel that the series are made for is Linux $BASE."
}

# Set RANGE_COMMITS to those of $RANGE, oldest first.
read_range()
{
	local list

	if [[ $RANGE != [!-]*..* || $RANGE == *...* ]] ||
	   ! list=$(kdir_git rev-list --reverse "$RANGE" -- 2>/dev/null); then
		die "RANGE='$RANGE' is no range of commits in $KDIR" "Write it as in RANGE=origin/main..HEAD."
	fi
	[ -n "$list" ] || die "RANGE='$RANGE' has no commit" "Put the older one first."
	[ -z "$(kdir_git rev-list --merges -1 "$RANGE" --)" ] ||
		die "RANGE='$RANGE' has a merge commit" "A series has none. Narrow the range, or rebase it."
	mapfile -t RANGE_COMMITS <<<"$list"
	kdir_git rev-parse -q --verify "${RANGE_COMMITS[0]}^" >/dev/null ||
		die "the first commit of RANGE='$RANGE' has no parent in $KDIR" \
		    "Narrow the range, or fetch more history with 'git fetch --deepen'."
}

# copy_commits TOP COUNT: the tag "base" is COUNT commits below TOP.
copy_commits()
{
	rm -f "$BASE_DIR"/{ready,git/*.lock}
	mkdir -p "$BASE_DIR/src"
	base_git init --quiet --bare
	# With the user's configuration, which may vouch for the tree's owner.
	git --git-dir="$BASE_DIR/git" -c protocol.version=2 fetch --depth=$(($2 + 1)) \
		--update-shallow --no-tags --no-auto-gc --no-recurse-submodules -- "$KDIR" "$1" ||
		die "git cannot read all of commit $1 in $KDIR" \
		    "If that is a partial clone, check the whole commit out once."
	base_git update-ref refs/tags/base "$1~$2"
	base_git --work-tree="$BASE_DIR/src" read-tree --reset -u base
	echo "$*" >"$BASE_DIR/ready"
}

# import_commits TOP COUNT: runs on the same commits share the copy. Any other
# waits until they have ended.
import_commits()
{
	local fd

	need_cache
	exec {fd}>"$CACHE_DIR/locks/${BASE_DIR##*/}"
	until flock -s "$fd" && [ "$(cat "$BASE_DIR/ready" 2>/dev/null)" = "$*" ]; do
		flock -n "$fd" || { say "Waiting for another run to finish with $KDIR"; flock "$fd"; }
		step "Reading $KDIR" fetch-kdir copy_commits "$@"
	done
}
