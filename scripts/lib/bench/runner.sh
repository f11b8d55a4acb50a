# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2034
# Talking to scripts/in-guest/bench-serve. There is one for each kernel, and all
# but one wait for their input, so going from kernel to kernel costs no boot.
. "${BASH_SOURCE%/*}/kernels.sh"
. "${BASH_SOURCE%/*}/../guest/clock.sh"

declare -gA RUNNER_PID RUNNER_IN RUNNER_OUT ACCELERATOR

runner_exec()
{
	local label=$1 serve

	serve=(unshare --net --mount --pid --fork --kill-child --mount-proc
	       "$ROOT/scripts/in-guest/bench-serve" "$NAME" "$SCRATCH/settings")
	! on_this_machine || exec env -u GUEST_ACCEL "${serve[@]}"

	export GUEST_QEMU_ARGS="${GUEST_QEMU_ARGS:-} -pidfile $SCRATCH/$label.pid"
	[ "$CLOCK" != icount ] || use_instruction_clock
	exec "$ROOT/scripts/guest" -i "${KERNEL_DIR[$label]}" "bench-$NAME-$label" \
		"${serve[@]}"
}

# runner_signal LABEL SIGNAL: send it to the QEMU, if there is one.
runner_signal()
{
	[ ! -s "$SCRATCH/$1.pid" ] || kill "-$2" "$(<"$SCRATCH/$1.pid")" 2>/dev/null ||
		true
}

# An idle guest costs nothing, unless it counts instructions: then it spins.
runner_rest()
{
	[ "$CLOCK" != icount ] || runner_signal "$1" STOP
}

# runner_listen LABEL DOING: read up to "@ WORD". Set ANSWER, and SAID to the
# lines before it.
runner_listen()
{
	local line

	SAID=()
	while IFS= read -r -t $((300 + 10 * DURATION)) -u "${RUNNER_OUT[$1]}" line; do
		line=${line%$'\r'}
		case $line in
		'@ '*) ANSWER=${line#@ }; return ;;
		'? '*) ;; # the terminal's echo
		*) SAID+=("$line") ;;
		esac
	done
	runner_failed "$1" "gave no answer while $2"
}

runner_failed()
{
	[ ! -t 2 ] || echo >&2
	on_this_machine || SAID+=("The console is $OUT/logs/bench-$NAME-$1.console")
	die "$NAME: the kernel '$1' $2" "${SAID[@]}"
}

runner_start()
{
	local fifo=$SCRATCH/$1 fd

	mkfifo "$fifo.in" "$fifo.out"
	exec {fd}<>"$fifo.in"
	RUNNER_IN[$1]=$fd
	runner_exec "$1" <"$fifo.in" >"$fifo.out" &
	RUNNER_PID[$1]=$!
	exec {fd}<"$fifo.out"
	RUNNER_OUT[$1]=$fd
	runner_listen "$1" starting
	runner_rest "$1"
	ACCELERATOR[$1]=$ANSWER
	[ "$CLOCK" != icount ] || ACCELERATOR[$1]=icount
}

# A guest that boots on a busy host may give up its APIC timer, and with it
# high-resolution timers. Its figures would not compare with another's.
runner_has_timer()
{
	on_this_machine || ! grep -qsaE 'APIC timer disabled|disabling apic timer' \
		"$OUT/logs/bench-$NAME-$1.console"
}

# runners_start LABEL...
runners_start()
{
	local label boots

	for label; do
		boots=1
		runner_start "$label"
		until runner_has_timer "$label"; do
			((boots++ < 5)) ||
				die "$NAME: the kernel '$label' booted five times without its timer" \
				    "The machine is too busy. Stop the other work, and run again."
			runner_stop "$label"
			runner_start "$label"
		done
	done
}

# runner_measure LABEL CASE VARIANT: set FIGURES, or LACKS to why there are none.
runner_measure()
{
	local line

	runner_signal "$1" CONT
	echo "? $2 $3" >&"${RUNNER_IN[$1]}"
	runner_listen "$1" "measuring $2, $3"
	runner_rest "$1"

	FIGURES=()
	LACKS=
	if [ "$ANSWER" = 77 ]; then
		LACKS=${SAID[*]:-no reason given}
		return
	fi
	for line in "${SAID[@]}"; do
		[[ ! $line =~ ^[a-z][a-z0-9_]*\ -?[0-9]+(\.[0-9]+)?$ ]] ||
			FIGURES+=("$line")
	done
	[ "$ANSWER" = 0 ] || runner_failed "$1" "failed in $2, $3"
	[ ${#FIGURES[@]} -gt 0 ] || runner_failed "$1" "gave no figure in $2, $3"
}

# A guest whose kernel reported a fault fails here.
runner_stop()
{
	local in=${RUNNER_IN[$1]} out=${RUNNER_OUT[$1]}

	runner_signal "$1" CONT
	echo '? ' >&"$in"
	wait "${RUNNER_PID[$1]}" ||
		die "$NAME: the kernel '$1' did not end cleanly" \
		    "Do not trust its figures in $CSV"
	exec {in}>&- {out}<&-
	rm -f "$SCRATCH/$1".{in,out,pid}
	unset "RUNNER_PID[$1]"
}

runners_stop()
{
	local label

	for label in "${!RUNNER_PID[@]}"; do
		runner_stop "$label"
	done
}

runners_kill()
{
	local label

	for label in "${!RUNNER_PID[@]}"; do
		if on_this_machine; then
			kill -KILL "${RUNNER_PID[$label]}"
		else
			kill "${RUNNER_PID[$label]}" || true
			runner_signal "$label" KILL
		fi 2>/dev/null || true
	done
}
