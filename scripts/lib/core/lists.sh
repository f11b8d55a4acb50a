# SPDX-License-Identifier: GPL-2.0
# The files that people type: lists, and "key = value" lines.
. "${BASH_SOURCE%/*}/common.sh"

declare -gA VALUES

# plain_text FILE: without BOM or CR, and with a space for each no-break space.
plain_text()
{
	LC_ALL=C sed -E '1s/^\xEF\xBB\xBF//; s/\r$//; s/\r/\n/g; s/\xC2\xA0|\xE2\x80[\x87\xAF]/ /g' -- "$1"
}

# entries FILE: the lines of a list without comments or blanks.
entries()
{
	! LC_ALL=C read -rd '' <"$1" ||
		die "${1#"$ROOT"/} is not plain text (UTF-16?)" "Save it as UTF-8."
	plain_text "$1" | LC_ALL=C sed -E 's/(^|\s)#.*//; s/^\s+|\s+$//g; /^$/d'
}

# read_keys FILE RECORD KEY...: set VALUES[RECORD/KEY]. A key that is repeated
# has a line for each value. Any other key is an error.
read_keys()
{
	local file=$1 record=$2 lines line key
	shift 2

	for key; do VALUES[$record/$key]=; done
	lines=$(entries "$file") || exit
	while IFS= read -r line; do
		[ -n "$line" ] || continue
		[[ $line =~ ^([^=[:space:]]+)[[:space:]]*=[[:space:]]*(.*)$ ]] ||
			die "${file#"$ROOT"/}: cannot use the line '$line'" "Write 'key = value'."
		key=${BASH_REMATCH[1]}
		[[ " $* " == *" $key "* ]] ||
			die "${file#"$ROOT"/}: unknown key '$key'" "The keys are: $*"
		VALUES[$record/$key]+=${VALUES[$record/$key]:+$'\n'}${BASH_REMATCH[2]}
	done <<<"$lines"
}

# value RECORD KEY: its lines, or nothing.
value()
{
	[ -z "${VALUES[$1/$2]:-}" ] || printf '%s\n' "${VALUES[$1/$2]}"
}

# among WORD LIST: whether a list of words has it.
among()
{
	[[ " ${2//[[:space:]]/ } " == *" $1 "* ]]
}

# matching GREP-ARGUMENT...: grep, for which no match is no error.
matching()
{
	grep -a "$@" || [ $? -eq 1 ]
}
