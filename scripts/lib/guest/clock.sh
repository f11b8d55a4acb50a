# SPDX-License-Identifier: GPL-2.0

# Give the guests of this shell one CPU and a clock that counts its instructions,
# a nanosecond each. Idle time passes at once, and the host's load does not show.
use_instruction_clock()
{
	export ACCEL=tcg GUEST_CPUS=1
	export GUEST_QEMU_ARGS="${GUEST_QEMU_ARGS:-} -icount shift=0,sleep=off"
	# That clock races ahead while the guest waits for a file.
	export GUEST_CMDLINE="${GUEST_CMDLINE:-} tsc_early_khz=1000000"
	GUEST_CMDLINE+=" sysctl.kernel.hung_task_timeout_secs=0"
}
