# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The host's side of tests/integration/command.

# shellcheck disable=SC2034 # for scripts/test-service and scripts/test-deb
COMMAND_PARTS=(stats rules service)

# command_programs FOLDER: put there the programs that its cases run.
command_programs()
{
	local name path

	mkdir -p "$1"
	for name in tun-burst tun-hold tun-late; do
		path=$(program "$ROOT/tests/integration/$name.c") || return
		cp "$path" "$1"
	done
}
