# SPDX-License-Identifier: GPL-2.0
# Making $KDIR the base. A repository in the cache borrows its objects and checks them
# out, so what was built in the tree or is not checked out there does not matter.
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

# Filter git's progress: a line for each percent.
percent_lines()
{
	stdbuf -oL tr '\r' '\n' | sed -uE 's/(%) \([0-9]+\/.*/\1/' | stdbuf -oL uniq
}

# borrow_commits TOP COUNT OBJECTS: the tag "base" is COUNT commits below TOP.
borrow_commits()
{
	local base

	base=$(kdir_git rev-parse "$1~$2")
	# The commits that were made here may rest on objects that the tree has dropped since.
	rm -rf "$BASE_DIR"/{ready,am,fitted,git/*.lock}
	mkdir -p "$BASE_DIR/src"
	base_git init --quiet --bare
	kdir_git rev-parse --path-format=absolute --git-path objects >"$BASE_DIR/git/objects/info/alternates"
	echo "$base" >"$BASE_DIR/git/shallow"
	base_git update-ref refs/tags/base "$base"
	base_git rev-list --objects --quiet "$1" ||
		die "git cannot read all of commit $1 in $KDIR" \
		    "If that is a partial clone, check its commits out once."
	base_git --work-tree="$BASE_DIR/src" -c checkout.workers=0 read-tree -v --reset -u base 2>&1 |
		percent_lines
	echo "$*" >"$BASE_DIR/ready"
}

# import_commits TOP COUNT: runs on the same commits share the files. Any other
# waits until they have ended.
import_commits()
{
	local fd

	set -- "$@" "$(kdir_git count-objects -v | digest)"
	need_cache
	exec {fd}>"$CACHE_DIR/locks/${BASE_DIR##*/}"
	until flock -s "$fd" && [ "$(cat "$BASE_DIR/ready" 2>/dev/null)" = "$*" ]; do
		flock -n "$fd" || { say "Waiting for another run to finish with $KDIR"; flock "$fd"; }
		STEP_LINES=100 step "Reading $KDIR" fetch-kdir borrow_commits "$@"
	done
}
