# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The pinned base: its data file, and its git repository in the cache.

# base_field BASE KEY: one value of a base's file, or nothing.
base_field()
{
	entries "$ROOT/scripts/bases/$1.base" |
		sed -n -E "s/^$2[[:space:]]*=[[:space:]]*//p"
}

# bases_with KEY: every base whose file sets it.
bases_with()
{
	local name

	for name in $(stems "$ROOT/scripts/bases" .base); do
		[ -z "$(base_field "$name" "$1")" ] || echo "$name"
	done
}

# Check $BASE and set the BASE_ variables. Downloads nothing.
# In BASE_DIR, "git" is a bare repository whose tag "base" is the pristine
# source, and "src" holds the same files.
load_base()
{
	local names pin

	mapfile -t names < <(stems "$ROOT/scripts/bases" .base)
	choose BASE "${names[@]}"
	pin=$(base_field "$BASE" '(version|sha256|commit)' | digest)
	BASE_DIR=$CACHE_DIR/bases/$BASE-$pin
	# shellcheck disable=SC2034 # for series.sh
	BASE_PREREQUISITES=$(base_field "$BASE" prerequisites)
	# shellcheck disable=SC2034
	BASE_PROVIDES=$(base_field "$BASE" provides)
	# shellcheck disable=SC2034
	BASE_SUPPORTS=$(base_field "$BASE" supports)
	# shellcheck disable=SC2034 # for backport.sh
	BASE_ORIGIN=$(base_field "$BASE" backport-of)
	# Options for git apply, which leave out what the base "omits".
	# shellcheck disable=SC2034
	mapfile -t BASE_OMIT < <(base_field "$BASE" omits |
				 xargs -r printf -- '--exclude=%s\n')
}

switch_base()
{
	BASE=$1
	load_base
}

# The scripts/ of the kernel whose rules a patch is judged by. For a backport
# that is its origin: the old tools know neither today's tags nor options.
judging_scripts()
(
	if [ -n "$BASE_ORIGIN" ]; then
		switch_base "$BASE_ORIGIN"
		"$ROOT/scripts/fetch"
	fi
	echo "$BASE_DIR/src/scripts"
)

# git on the base's repository, deaf to the user's configuration. Its commits
# have a fixed committer, so the same patches always give the same ids.
base_git()
{
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 \
	GIT_COMMITTER_NAME=tun-backpressure GIT_COMMITTER_EMAIL='' \
	GIT_COMMITTER_DATE='@0 +0000' \
		git --git-dir="$BASE_DIR/git" -c gc.auto=0 \
		    -c core.checkStat=minimal -c core.trustctime=false "$@"
}

# checkout NAME COMMIT: lock the work folder NAME, set WORK to it, and bring
# $WORK/src to COMMIT, touching only the files that differ.
#
# The files are hard links to the pristine ones, so a work folder costs almost
# no disk. git replaces files; nothing else may write to one in place.
# Runs with different values of $WORKSPACE do not wait for each other.
checkout()
{
	local name=$1${WORKSPACE:+-$(digest <<<"$WORKSPACE")} commit=$2

	WORK=$BASE_DIR/work/$name
	lock "${BASE_DIR##*/}-$name"
	if [ ! -e "$WORK/src.ready" ]; then
		need_space 100
		# The objects too: the new links are older than they are.
		rm -rf "$WORK"
		mkdir -p "$WORK"
		cp -al "$BASE_DIR/src" "$WORK/src"
		cp "$BASE_DIR/git/index" "$WORK/index"
	fi
	rm -f "$WORK/src.ready"
	GIT_INDEX_FILE=$WORK/index base_git --work-tree="$WORK/src" \
		read-tree --reset -u "$commit"
	touch "$WORK/src.ready"
}

# commit_file PARENT PATH FILE: print a commit in which PATH holds FILE.
commit_file()
(
	export GIT_INDEX_FILE=$SCRATCH/index

	base_git read-tree "$1"
	base_git update-index --add --cacheinfo \
		"100644,$(base_git hash-object -w -- "$3"),$2"
	GIT_AUTHOR_NAME=tun-backpressure GIT_AUTHOR_EMAIL='' \
	GIT_AUTHOR_DATE='@0 +0000' \
		base_git commit-tree -p "$1" -m "Replace $2" "$(base_git write-tree)"
)
