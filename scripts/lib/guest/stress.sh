# SPDX-License-Identifier: GPL-2.0
# What scripts/stress and scripts/leaks share: settings, the run, the verdict.
. "${BASH_SOURCE%/*}/../core/tally.sh"
. "${BASH_SOURCE%/*}/programs.sh"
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

# stress_guest NAME COMMAND...: run it, with its output also in $LOG. A guest
# that fails without a failed check, as on a kernel warning, is one.
stress_guest()
{
	local name=$1
	shift

	LOG=$OUT/logs/$name.log
	mkdir -p "$OUT/logs"
	if "$ROOT/scripts/guest" "$KERNEL" "$name" "$@" | tee "$LOG"; then
		echo "ok the kernel reported no fault" | tee -a "$LOG"
	elif ! grep -q '^not ok ' "$LOG"; then
		echo "not ok the guest failed" | tee -a "$LOG"
	fi
}

# stress_verdict TARGET: count the checks in $LOG.
stress_verdict()
{
	! grep -q '^not ok ' "$LOG" || echo "To repeat: make $1 SEED=$SEED DURATION=$DURATION" \
		"QUEUES=$QUEUES RING=$RING BASE=$BASE SERIES=$SERIES CONFIG=$CONFIG" \
		${CROSS:+"ARCH=$ARCH"} ${BASE_TREE:+"KDIR=$(printf %q "$BASE_TREE")"}
	totals_of "$LOG"
}
