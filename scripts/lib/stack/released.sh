# SPDX-License-Identifier: GPL-2.0
# Version 1 of a series' folder has no manifest, but a list for each key.
. "${BASH_SOURCE%/*}/../core/lists.sh"

# shellcheck disable=SC2034 # for manifest.sh
V1_MAIN_SERIES=backpressure

# load_v1_files NAME FOLDER: add them to what the manifest says.
load_v1_files()
{
	local file key

	for file in needs tests every-step provoked; do
		key=$1/${file/tests/test}
		[ ! -f "$2/$file" ] ||
			VALUES[$key]+=${VALUES[$key]:+$'\n'}$(entries "$2/$file")
	done
}
