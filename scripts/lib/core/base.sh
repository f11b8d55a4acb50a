# SPDX-License-Identifier: GPL-2.0
# The base: what its folder in kernels/ says, and its git repository in the cache.
. "${BASH_SOURCE%/*}/arch.sh"

# The folder of each series, by name
declare -gA FOLDER

# base_field BASE KEY: one value of its file "base", or the names that have that
# role in its stack.
base_field()
{
	value "base/$1" "$2"
}

# bases_with KEY: every base that has such a value, oldest first.
bases_with()
{
	local name

	# shellcheck disable=SC2153 # load_kernels sets it
	for name in $BASES; do
		[ -z "${VALUES[base/$name/$1]:-}" ] || echo "$name"
	done
}

# base_dir NAME: its place in the cache. There "git" is a bare repository whose tag
# "base" is the pristine source, and "src" holds the same files.
base_dir()
{
	echo "$CACHE_DIR/bases/$1-$(for key in version sha256 commit; do base_field "$1" "$key"; done | digest)"
}

# switch_base NAME: set BASE and the BASE_ variables. Downloads nothing.
# shellcheck disable=SC2034 # for the other libraries
switch_base()
{
	local file

	unset BASE_TREE
	BASE=$1
	# For messages, and for the names of logs
	BASE_TITLE="Linux $BASE" BASE_LABEL=$BASE$ARCH_SUFFIX
	# shellcheck disable=SC2086 # names
	choose BASE $BASES
	BASE_DIR=$(base_dir "$BASE")
	# The base whose patches this one takes, and the same if this is a backport
	BASE_HOME=${VALUES[base/$BASE/follows]} BASE_ORIGIN=
	[ "${VALUES[base/$BASE/backport]}" != yes ] || BASE_ORIGIN=$BASE_HOME
	# Options for git am, which leave out what the base "omits".
	BASE_OMIT=()
	for file in ${VALUES[base/$BASE/omits]}; do BASE_OMIT+=("--exclude=$file"); done
	# Two kernels may each have a series of one name.
	for file in "$QUEUE/${VALUES[base/$BASE/folder]}"/*/series; do
		file=${file#"$QUEUE"/} file=${file%/*}
		FOLDER[${file##*/}]=$file
	done
}

# use_tree PATH: the source is a copy of that git tree's, and $BASE says only which
# form of the patches it takes.
# shellcheck disable=SC2034 # for the other libraries
use_tree()
{
	export BASE_TREE=$1 KDIR=$1
	BASE_DIR=$CACHE_DIR/bases/kdir-$(digest <<<"$1")
	BASE_TITLE=$1 BASE_LABEL=kdir$ARCH_SUFFIX
}

# on_base NAME COMMAND...
on_base()
(
	switch_base "$1"
	"${@:2}"
)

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

# git, deaf to the user's configuration. Unless $COMMITTER is set, its commits
# have a fixed one, so the same patches always give the same ids.
plain_git()
{
	local who=${COMMITTER:-'tun-backpressure <> 0 +0000'} email

	email=${who##*<}
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1 \
	GIT_CONFIG_COUNT=0 GIT_CONFIG_PARAMETERS='' GIT_COMMITTER_NAME=${who% <*} \
	GIT_COMMITTER_EMAIL=${email%>*} GIT_COMMITTER_DATE=@${who##*> } \
		git -c gc.auto=0 -c core.hooksPath=/dev/null "$@"
}

base_git()
{
	plain_git --git-dir="$BASE_DIR/git" -c core.checkStat=minimal \
		  -c core.trustctime=false "$@"
}

# own_commit ARGUMENT...: git commit-tree, for a commit that is no one's patch.
own_commit()
{
	GIT_AUTHOR_NAME=tun-backpressure GIT_AUTHOR_EMAIL='' GIT_AUTHOR_DATE='@0 +0000' \
		base_git commit-tree "$@"
}

# checkout NAME COMMIT: lock the work folder NAME, set WORK to it, and bring
# $WORK/src to COMMIT, touching only the files that differ.
#
# The files are hard links to the pristine ones, so a work folder costs almost
# no disk. git replaces files; nothing else may write to one in place.
# Runs with different values of $WORKSPACE do not wait for each other.
checkout()
{
	local name=$1$ARCH_SUFFIX${WORKSPACE:+-$(digest <<<"$WORKSPACE")} commit=$2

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
