# SPDX-License-Identifier: GPL-2.0
# What scripts/stress and scripts/leaks share: settings, the run, the verdict.
. "${BASH_SOURCE%/*}/tap.sh"
. "${BASH_SOURCE%/*}/../stack/commits.sh"

# The longest txqueuelen that the core accepts.
CORE_MAX_RING=32767

# allow_long_rings COMMIT: print a commit on top of it without that limit.
allow_long_rings()
(
	scratch
	base_git show "$1:net/core/dev.c" |
		sed 's/if (new_len > S16_MAX)/if (new_len > INT_MAX)/' >"$SCRATCH/dev.c"
	base_git show "$1:net/core/rtnetlink.c" |
		sed '/txqlen_range = {/,/}/s/S16_MAX/INT_MAX/' >"$SCRATCH/rtnetlink.c"
	commit=$(commit_file "$1" net/core/dev.c "$SCRATCH/dev.c")
	commit_file "$commit" net/core/rtnetlink.c "$SCRATCH/rtnetlink.c"
)

# stress_prepare SECONDS [COMMIT]: check the settings, with SECONDS as the
# default DURATION. Set COMMIT, KERNEL and the command line STRESS.
stress_prepare()
{
	local file controls=0 limit=0 isolation=0

	number DURATION 1 86400 "$1"
	number SEED 0 4294967295 "$SRANDOM"
	number QUEUES 1 256 4
	number RING 1 100000 1000
	stack_patches >/dev/null
	! offered switches || controls=1
	! offered auto-limit || limit=1

	COMMIT=${2:-$("$ROOT/scripts/tree")}
	base_git cat-file -e "$COMMIT^{commit}" 2>/dev/null ||
		die "$BASE_TITLE has no commit '$COMMIT'" \
		    "Give one that scripts/tree printed."
	if ((RING > CORE_MAX_RING)); then
		say "Lifting the core's limit of $CORE_MAX_RING on txqueuelen for this run"
		COMMIT=$(allow_long_rings "$COMMIT")
	fi
	KERNEL=$("$ROOT/scripts/kernel" "$COMMIT")
	! { offered isolation && grep -qx CONFIG_BRIDGE=y "$KERNEL/config"; } || isolation=1

	file=$(program_of "$ROOT/tests/stress")
	# shellcheck disable=SC2034
	STRESS=("$file" "$SEED" "$DURATION" "$QUEUES" "$RING" "$controls" "$limit" "$isolation")

	export GUEST_TIMEOUT=${GUEST_TIMEOUT:-$((DURATION + 600))}
	((RING <= 5000)) || export GUEST_MEMORY=${GUEST_MEMORY:-3072}
}

# stress_guest NAME COMMAND...: run it, with its output also in $LOG. A program
# that ends badly without a failed check has failed one.
stress_guest()
{
	local status=0

	LOG=$OUT/logs/$1.log
	watched_guest "$KERNEL" "$@" | tee "$LOG" || status=$?
	[ -s "$LOG" ] || exit 2
	if grep -q '^not ok ' "$LOG"; then
		return
	elif [ "$status" -eq 0 ]; then
		echo "ok the kernel runs without a fault"
	else
		echo "not ok the program exited with $status"
	fi | tee -a "$LOG"
}

# stress_verdict TARGET: end the run with the checks in $LOG.
stress_verdict()
{
	! grep -q '^not ok ' "$LOG" || echo "To repeat: make $1 SEED=$SEED DURATION=$DURATION" \
		"QUEUES=$QUEUES RING=$RING BASE=$BASE SERIES=$SERIES CONFIG=$CONFIG" \
		${CROSS:+"ARCH=$ARCH"} ${BASE_TREE:+"KDIR=$(printf %q "$BASE_TREE")"}
	add_output "$1" "$LOG"
	end_run
}
