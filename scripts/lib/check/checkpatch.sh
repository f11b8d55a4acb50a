# SPDX-License-Identifier: GPL-2.0
# The base's checkpatch, as netdev's CI runs it.
. "${BASH_SOURCE%/*}/../core/base.sh"

CHECKPATCH_IGNORE=COMMIT_LOG_LONG_LINE,MACRO_ARG_REUSE,ALLOC_SIZEOF_STRUCT
CHECKPATCH_IGNORE+=,NO_AUTHOR_SIGN_OFF,GIT_COMMIT_ID,CAMELCASE
CHECKPATCH_IGNORE+=,FILE_PATH_CHANGES,BAD_REPORTED_BY_LINK
# A base has no history. The check "fixes" looks commits up in KDIR.
CHECKPATCH_IGNORE+=,UNKNOWN_COMMIT_ID
SPELLING=/usr/lib/python3/dist-packages/codespell_lib/data/dictionary.txt

# likely_typos FILE: the dictionary without the words that FILE lacks. checkpatch
# tries every entry on every line, which would be most of its running time.
likely_typos()
{
	local word="-a-z0-9_'"

	LC_ALL=C tr '[:upper:]' '[:lower:]' <"$1" | LC_ALL=C tr -cs -- "$word" '\n' |
		LC_ALL=C awk -F'->' -v other="[^$word]" '
		FILENAME == "-" { has[$0]; next }
		$1 == "inflight" { next } # a file of BQL in sysfs
		$1 in has || $1 ~ other' - "$SPELLING"
}

# checkpatch OPTION... FILE: print one line a message, and all of it on stderr.
# Call it in $SCRATCH, where it finds no .checkpatch.conf of the user's.
checkpatch()
{
	local typos=$SCRATCH/typos.$BASHPID output

	# Without these, checkpatch skips spelling and succeeds.
	if ! command -v codespell >/dev/null || [ ! -s "$SPELLING" ]; then
		die "codespell is missing" "Install Debian's package codespell."
	fi
	likely_typos "${!#}" >"$typos"
	output=$(HOME=$SCRATCH perl "$(judging_scripts)/checkpatch.pl" \
		 --root="$(judging_scripts)/.." --strict --max-line-length=80 \
		 --codespell --codespellfile="$typos" --color=never \
		 --show-types --showfile --ignore="$CHECKPATCH_IGNORE" "$@" 2>&1) ||
		true
	say "$output"
	grep -aq '^total: ' <<<"$output" ||
		die "checkpatch did not finish: ${output##*$'\n'}" "See the log."
	grep -aE '^([^ ]*:[0-9]*: )?(ERROR|WARNING|CHECK):[A-Z0-9_]+: ' <<<"$output" ||
		true
}
