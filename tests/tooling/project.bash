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

# interrupt PROGRAM PATTERN COMMAND...: press Ctrl-C when that program gets such arguments,
# or when bin/press is run. What the command says is left in "said".
interrupt()
{
	mkdir -p bin
	# shellcheck disable=SC2016 # for the scripts
	{
		printf '#!/bin/bash\ntouch "%s/pressed"\nkill -INT -- "-$(<"%s/group")"\n' "$PWD" "$PWD" >bin/press
		printf '#!/bin/sh\ncase "$*" in %s) "%s/bin/press" ;; esac\nexec %s "$@"\n' \
		       "$2" "$PWD" "$(command -v "$1")" >"bin/$1"
		chmod +x bin/press "bin/$1"
		PATH=$PWD/bin:$PATH setsid -w env --default-signal=INT \
			sh -c 'echo $$ >group; exec "$@"' - "${@:3}" >said 2>&1 || true
	}
	cat said
	rm pressed "bin/$1"
}

# snapshot PATH...: the name and checksum of every file there.
snapshot()
{
	find "$@" -type f -print0 | sort -z | xargs -0 cksum
}
