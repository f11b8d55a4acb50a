# SPDX-License-Identifier: GPL-2.0
# Making $KDIR the base. Its commits are copied into the cache, so the tree is
# only read, and what was built in it or is not checked out does not matter.
. "${BASH_SOURCE%/*}/inspect.sh"

# Print a git tree in $SCRATCH, made of those files of the folder $KDIR that the patches,
# the choice of their form and a posting read. Call it from $ROOT.
imported_files()
{
	local import=$SCRATCH/import file base key

	mkdir "$import"
	{
		printf '%s\n' MAINTAINERS scripts/get_maintainer.pl Documentation/process \
			.gitattributes .mailmap .get_maintainer.ignore
		for base in $BASES; do
			for key in has lacks requires; do base_field "$base" "$key"; done
		done | sed 's/.*\s//'
		touched_by patches/{,*/}*.patch {kernels,"$OLD_COPIES"}/*/*/*.patch
	} | sort -u | while IFS= read -r file; do
		[ ! -e "$KDIR/$file" ] || (cd "$KDIR" && cp -rL --parents -- "$file" "$import")
	done
	plain_git -C "$import" init --quiet --template=
	plain_git -C "$import" add --force .
	plain_git -C "$import" commit --quiet --author='import <>' -m import
	realpath "$import"
}

# Print the commits of $RANGE, oldest first.
range_commits()
{
	local list

	if [[ $RANGE != [!-]*..* || $RANGE == *...* ]] ||
	   ! list=$(kdir_git rev-list --reverse "$RANGE" -- 2>/dev/null); then
		die "RANGE='$RANGE' is no range of commits in $KDIR" "Write it as in RANGE=origin/main..HEAD."
	fi
	[ -n "$list" ] || die "RANGE='$RANGE' has no commit" "Put the older one first."
	[ -z "$(kdir_git rev-list --merges -1 "$RANGE" --)" ] ||
		die "RANGE='$RANGE' has a merge commit" "A series has none. Narrow the range, or rebase it."
	kdir_git rev-parse -q --verify "${list%%$'\n'*}^" >/dev/null ||
		die "the first commit of RANGE='$RANGE' has no parent in $KDIR" \
		    "Narrow the range, or fetch more history with 'git fetch --deepen'."
	echo "$list"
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
