# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The file that says which devices get backpressure. tun-backpressure(8) has its
# format.

CONF=/etc/tun-backpressure.conf
OPTIONS='^(off|auto-limit|no-auto-limit|no-stall-guard)$'

# flaw PATTERN [OPTION...]: print what is wrong with a rule, if anything.
flaw()
{
	local option

	if [[ $* == *[^[:print:]]* ]]; then
		echo "it is not plain ASCII. Retype it, and save the file as ASCII or UTF-8"
	elif [[ -z $1 || $1 == [#-]* || $1 == *[[:space:]/:,\;=\"\']* ]]; then
		echo "${1@Q} is no pattern for a device's name. Give one, such as vnet*; ? is any character"
	# Files of version 1.1 can have auto-limit as a device's name.
	elif [[ $1 =~ $OPTIONS && ($1 != auto-limit || ${FUNCNAME[1]} != read_rules) ]]; then
		echo "${1@Q} is an option. Give a pattern first, as in: '*' $1"
	elif [[ $1 != *[*[]* && ${#1} -gt 15 ]]; then
		echo "${1@Q} is too long. A device's name has at most 15 characters"
	else
		for option in "${@:2}"; do
			[[ $option =~ $OPTIONS ]] || {
				echo "${option@Q} is no option. After one pattern, give off, auto-limit or no-stall-guard"
				return
			}
		done
	fi
}

# Set "lines" to those of the file, and "rules" to each one's words. Fail after
# naming every bad line.
read_rules()
{
	local i words why status=0

	lines=() rules=()
	[[ -e $CONF || -L $CONF ]] || return 0
	[[ -f $CONF && -r $CONF ]] || { echo "$CONF is not a file that can be read." >&2; return 1; }
	mapfile -t lines < <(sed '1s/^\xef\xbb\xbf//; s/\r$//; y/\r\x00/\n\x01/' "$CONF")
	for i in "${!lines[@]}"; do
		why=" ${lines[i]}"
		read -ra words <<<"${why%%[[:space:]]#*}"
		rules[i]=${words[*]}
		[ ${#words[@]} -gt 0 ] || continue
		why=$(flaw "${words[@]}")
		[ -z "$why" ] || { echo "$CONF, line $((i + 1)): $why." >&2; status=1; }
	done
	return "$status"
}

# add_rule PATTERN [OPTION...]: make it the last line. An earlier line with that
# pattern goes, unless it has a comment.
add_rule()
{
	local i file

	file=$(realpath -- "$CONF")
	[ -e "$file" ] || echo "# Devices that get backpressure. See tun-backpressure(8)." >"$file"
	read_rules && cp -p -- "$file" "$file.new" || return
	{
		for i in "${!lines[@]}"; do
			if [[ ${rules[i]%% *} != "$1" || ${lines[i]} == *[[:space:]]#* ]]; then
				printf '%s\n' "${lines[i]}"
			elif [ "${rules[i]}" != "$*" ]; then
				echo "This replaces the line: ${rules[i]}" >&2
			fi
		done
		printf '%s\n' "$*"
	} >"$file.new" && mv -- "$file.new" "$file" && read_rules
}

# Set "wanted" to the switches that the last rule to match $dev turns on.
find_rule()
{
	local rule options=off

	for rule in "${rules[@]}"; do
		# shellcheck disable=SC2053,SC2154 # it is a pattern; $dev is the caller's
		[[ -z $rule || $dev != ${rule%% *} ]] || { rule+=' '; options=${rule#* }; }
	done
	options=" $options "
	wanted=
	[[ $options != *' off '* ]] || return 0
	wanted=backpressure
	[[ $options == *' no-stall-guard '* ]] || wanted+=' stall-guard'
	[[ $options != *' auto-limit '* || $options == *' no-auto-limit '* ]] || wanted+=' auto-limit'
}
