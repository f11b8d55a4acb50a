# SPDX-License-Identifier: GPL-2.0
# The files that people type: lists, and "key = value" lines.
. "${BASH_SOURCE%/*}/common.sh"

declare -gA VALUES

# Every script reads thirty of these files as it starts, so the functions whose names
# begin with "read" set a variable, and start no process.

# read_text FILE: set TEXT, without BOM or CR, and with a space for each no-break space.
read_text()
{
	local LC_ALL=C

	[ -r "$1" ] || die "cannot read ${1#"$ROOT"/}" "Restore the file."
	! IFS= read -rd '' TEXT <"$1" ||
		die "${1#"$ROOT"/} is not plain text (UTF-16?)" "Save it as UTF-8."
	TEXT=${TEXT#$'\xEF\xBB\xBF'}
	TEXT=${TEXT//$'\r\n'/$'\n'} TEXT=${TEXT//$'\r'/$'\n'}
	TEXT=${TEXT//$'\xC2\xA0'/ } TEXT=${TEXT//$'\xE2\x80'[$'\x87\xAF']/ }
}

# read_entries FILE: set ENTRIES to the lines of a list without comments or blanks.
read_entries()
{
	local LC_ALL=C IFS=$' \t\v\f' TEXT line

	read_text "$1"
	ENTRIES=()
	while read -r line; do
		[[ $line && $line != \#* ]] || continue
		[[ $line != *[[:space:]]\#* ]] || read -r line <<<"${line%%[[:space:]]\#*}"
		ENTRIES+=("$line")
	done <<<"$TEXT"
}

# entries FILE: print them.
entries()
{
	local ENTRIES

	read_entries "$1"
	[ ${#ENTRIES[@]} -eq 0 ] || printf '%s\n' "${ENTRIES[@]}"
}

# read_keys FILE RECORD KEY...: set VALUES[RECORD/KEY]. A key that is repeated
# has a line for each value. Any other key is an error.
read_keys()
{
	local LC_ALL=C ENTRIES file=$1 record=$2 line key
	shift 2

	for key; do VALUES[$record/$key]=; done
	read_entries "$file"
	for line in "${ENTRIES[@]}"; do
		[[ $line =~ ^([^=[:space:]]+)[[:space:]]*=[[:space:]]*(.*)$ ]] ||
			die "${file#"$ROOT"/}: cannot use the line '$line'" "Write 'key = value'."
		key=${BASH_REMATCH[1]}
		[[ " $* " == *" $key "* ]] ||
			die "${file#"$ROOT"/}: unknown key '$key'" "The keys are: $*"
		VALUES[$record/$key]+=${VALUES[$record/$key]:+$'\n'}${BASH_REMATCH[2]}
	done
}

# value RECORD KEY: its lines, or nothing.
value()
{
	[ -z "${VALUES[$1/$2]:-}" ] || printf '%s\n' "${VALUES[$1/$2]}"
}

# among WORD LIST: whether a list of words has it.
among()
{
	[[ " $2 " == *[[:space:]]"$1"[[:space:]]* ]]
}

# matching GREP-ARGUMENT...: grep, for which no match is no error.
matching()
{
	grep -a "$@" || [ $? -eq 1 ]
}
