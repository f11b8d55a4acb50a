# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests on a copy of the project share.

# refused TEXT COMMAND...: it fails, with one error message that holds TEXT.
refused()
{
	local text=$1 said
	shift

	if said=$("$@" 2>&1); then
		echo "not refused: $said"
		return 1
	fi
	echo "$said"
	[ "$(grep -c '^error: ' <<<"$said")" -eq 1 ] && [[ $said == *"$text"* ]]
}

# snapshot PATH...: the name and checksum of every file there.
snapshot()
{
	find "$@" -type f -print0 | sort -z | xargs -0 cksum
}
