# SPDX-License-Identifier: GPL-2.0
# Paths, errors, progress and locks.

# Make the shell strict, and set ROOT, OUT and CACHE_DIR.
start_shell()
{
	set -euo pipefail
	shopt -s inherit_errexit nullglob
	export LC_ALL=C.UTF-8 PATH=$PATH:/usr/sbin:/sbin
	# Only the script that make runs speaks, and not those that it runs in turn.
	[ -z "${MAKELEVEL:-}" ] ||
		on_interrupt "Only out/ and the cache were written to. Run it again: it repairs what is half done."
	# The kernel's make must not inherit ours, nor git the caller's settings.
	unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES CDPATH
	unset GIT_{DIR,WORK_TREE,INDEX_FILE,DIFF_OPTS,EXTERNAL_DIFF}
	# The scripts' own variables, which they may read before they set them.
	unset CASES CASE_GROUP COMMITTER FAILED OBJ PASSED QUEUE STEP_LINES SUITE_ARCH

	ROOT=$(cd "${BASH_SOURCE%/*}/../../.." && pwd -P)
	OUT=$ROOT/out
	CACHE_DIR=$(realpath -m -- \
		"${CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/tun-backpressure}")
	export CACHE_DIR
}

# on_interrupt STATE: what Ctrl-C says from now on.
on_interrupt()
{
	local words="Interrupted. $1"

	# shellcheck disable=SC2064 # the text is quoted
	trap "printf '\\n%s\\n' ${words@Q} >&2; exit 130" INT
}

# uninterrupted COMMAND...: from here on, no signal stops this script. The command gets
# a process group of its own, for git drops its locks even at a signal that is ignored.
uninterrupted()
{
	trap '' INT TERM HUP PIPE
	set -m
	"$@" </dev/null &
	set +m
	wait $!
}

say()
{
	printf '%s\n' "$*" >&2
}

# die CAUSE [NEXT-STEP...]
die()
{
	printf 'error: %s\n' "$1" >&2
	shift
	[ $# -eq 0 ] || printf '  %s\n' "$@" >&2
	exit 1
}

# choose VARIABLE CHOICE...: fail unless the variable holds one of the choices.
choose()
{
	local variable=$1 choice
	shift

	for choice; do
		[ "$choice" != "${!variable}" ] || return 0
	done
	die "unknown $variable '${!variable}'" "Choose one of: $*"
}

# number VARIABLE LEAST MOST DEFAULT: check a setting, or give it its default.
number()
{
	local value=${!1:-$4}

	if [[ $value =~ ^0*[0-9]{1,10}$ ]]; then value=$((10#$value)); else value=-1; fi
	((value >= $2 && value <= $3)) ||
		die "cannot use $1='${!1}'" "Give a whole number from $2 to $3."
	printf -v "$1" %d "$value"
}

# stems DIRECTORY SUFFIX: the names of the data files there, one a line.
stems()
{
	local file

	for file in "$1"/*"$2"; do
		file=${file##*/}
		echo "${file%"$2"}"
	done
}

# choose_stem VARIABLE DIRECTORY SUFFIX
choose_stem()
{
	local names

	mapfile -t names < <(stems "$2" "$3")
	choose "$1" "${names[@]}"
}

# lines ARRAY COMMAND...: set the array to what the command prints, or fail.
lines()
{
	local printed

	printed=$("${@:2}")
	mapfile -t "$1" < <(printf %s "$printed")
}

# A short digest of standard input, to name a cache entry by.
digest()
{
	sha256sum | cut -c1-16
}

need_cache()
{
	[[ $CACHE_DIR != *[!A-Za-z0-9_./+@-]* ]] ||
		die "the kernel cannot be built under '$CACHE_DIR'" \
		    "Set CACHE_DIR to a path of letters, digits and _./+@- only."
	mkdir -p "$CACHE_DIR"/{locks,tmp} 2>/dev/null || true
	[[ -w $CACHE_DIR/locks && -w $CACHE_DIR/tmp ]] ||
		die "cannot write to $CACHE_DIR" \
		    "Free some space there, or set CACHE_DIR to another folder."
}

# need_space MEGABYTES
need_space()
{
	local free

	free=$(df -Pm "$CACHE_DIR" | awk 'NR == 2 { print $4 }')
	[ "$free" -ge "$1" ] ||
		die "not enough disk space in $CACHE_DIR: $free MB free, $1 MB needed" \
		    "Free some, or set CACHE_DIR to a folder on a larger disk."
}

# lock NAME: hold a cache-wide lock until this shell and its children exit.
lock()
{
	local fd

	need_cache
	exec {fd}>"$CACHE_DIR/locks/$1"
	flock -n "$fd" && return
	say "Waiting for another run to finish with $1"
	flock "$fd"
}

# Set SCRATCH to a new folder that goes away when this shell exits.
scratch()
{
	need_cache
	SCRATCH=$(mktemp -d "$CACHE_DIR/tmp/XXXXXXXX")
	trap 'rm -rf --one-file-system "$SCRATCH"' EXIT
}

# try COMMAND...: run it in a subshell, and set "status". An "||" after it would
# turn errexit off inside.
try()
{
	set +e
	(set -e; "$@")
	status=$?
	set -e
}

# Wait until a CPU is free of this shell's jobs.
wait_for_cpu()
{
	while [ "$(jobs -rp | wc -l)" -ge "$(nproc)" ]; do wait -n || true; done
}

# progress_text SECONDS LINES: with $STEP_LINES, which is about the length of the
# whole log, a fraction and the time left.
progress_text()
{
	local all=${STEP_LINES:-0}

	if (($2 == 0)); then
		echo "$1 s"
	elif (($2 * 10 < all || $2 >= all)); then
		echo "$1 s, $2${STEP_LINES:+ of about $all} steps"
	else
		echo "$2 of about $all steps, $((($1 * (all - $2) / $2 + 59) / 60)) min left"
	fi
}

# Print the progress since START until the process PID is gone.
show_progress()
{
	local title=$1 log=$2 start=$3 pid=$4 elapsed idle shown=0

	# No sleep, which would outlive this and hold the run's locks. The pipe stays empty.
	exec {idle}<> <(:)
	while ! read -rt 1 -u "$idle" && kill -0 "$pid" 2>/dev/null; do
		elapsed=$((SECONDS - start))
		if [ -t 2 ]; then
			printf '\r\033[K%s: %s' "$title" "$(progress_text "$elapsed" "$(wc -l <"$log")")" >&2
		elif ((elapsed >= shown + 30)); then
			shown=$elapsed
			say "$title: $(progress_text "$elapsed" "$(wc -l <"$log")")"
		fi
	done
}

# step TITLE LOG COMMAND...: run a long command with its output in
# out/logs/LOG.log, show the time it takes, and explain a failure.
step()
{
	local title=$1 log=$OUT/logs/$2.log start=$SECONDS ticker status
	local shell=$BASHPID
	shift 2

	mkdir -p "$OUT/logs"
	: >"$log"
	show_progress "$title" "$log" "$start" "$shell" >&2 &
	ticker=$!
	try "$@" >>"$log" 2>&1 </dev/null
	kill "$ticker" 2>/dev/null || true
	wait "$ticker" 2>/dev/null || true
	[ ! -t 2 ] || printf '\r\033[K' >&2

	if [ "$status" -eq 0 ]; then
		say "$title: done in $((SECONDS - start)) s"
		return
	fi
	! grep -q 'No space left on device' "$log" ||
		die "$title: the disk is full" \
		    "Free some space, or set CACHE_DIR, and run again."
	need_space 20
	if grep -q '^error: ' "$log"; then
		sed -n '/^error: /,$p' "$log" | head -n 20 >&2
		exit 1
	fi
	tail -n 15 "$log" >&2
	die "$title failed" "The whole log is $log"
}

# cached FOLDER TITLE FUNCTION: unless the folder exists, make it. The function
# runs in a new $SCRATCH, and fills the folder "result" there.
cached()
(
	[ -d "$1" ] || lock "${1##*/}"
	[ ! -d "$1" ] || exit 0
	scratch
	cd "$SCRATCH" || exit
	mkdir -p result "${1%/*}"
	step "$2" "${1##*/}" "$3"
	mv -T result "$1"
)
