# SPDX-License-Identifier: GPL-2.0
# The reader of what earlier releases stored. Nothing else knows these formats:
#
#   files for a manifest's keys    patches/NAME/{needs,tests,every-step,provoked}
#   "base" and "replaces"          in a manifest
#   scripts/bases/NAME.base        whose keys gave the stack
#   backports/                     the copies, and what goes underneath them
#   rebased/backports/             what "make rebase" had made of those
. "${BASH_SOURCE%/*}/../core/lists.sh"

# shellcheck disable=SC2034 # for manifest.sh
OLD_MAIN_SERIES=backpressure OLD_MANIFEST_KEYS=(base replaces) OLD_COPIES=backports

# load_old_files NAME FOLDER: add them to what the manifest says.
load_old_files()
{
	local file key

	for file in needs tests every-step provoked; do
		key=$1/${file/tests/test}
		[ ! -f "$2/$file" ] ||
			VALUES[$key]+=${VALUES[$key]:+$'\n'}$(entries "$2/$file")
	done
}

# old_manifest_allows BASE NAME
old_manifest_allows()
{
	[ "${VALUES[$2/base]:-$1}" = "$1" ]
}

old_bases()
{
	stems "$ROOT/scripts/bases" .base
}

# read_old_base NAME KEY...: give it those keys of today.
read_old_base()
{
	local at=base/$1

	VALUES[$at/file]=scripts/bases/$1.base VALUES[$at/folder]=$OLD_COPIES/$1
	read_keys "$ROOT/${VALUES[$at/file]}" "$at" "${@:2}" prerequisites provides supports \
		  backport-of port-of early-fixes module-fixes module-patches
	VALUES[$at/follows]=${VALUES[$at/backport-of]:-${VALUES[$at/port-of]}}
	VALUES[$at/backport]=${VALUES[$at/backport-of]:+yes}
	[ -z "${VALUES[$at/backport-of]}${VALUES[$at/module-patches]}" ] || VALUES[$at/modules]=yes
}

# old_stack NAME KERNEL...: print its stack. Unless it says what it supports, it takes
# the series of the first of those kernels that has the same upstream.
old_stack()
{
	local at=base/$1 name like=${VALUES[base/$1/supports]} replaces=''

	for name in "${@:2}"; do
		[[ -z $like && -z ${VALUES[base/$name/backport]} &&
		   ${VALUES[base/$name/upstream]% } == "${VALUES[$at/provides]}" ]] || continue
		like=${VALUES[base/$name/series]} replaces=${VALUES[base/$name/replaces]}
	done
	{
		for name in ${VALUES[$at/prerequisites]}; do
			if among "$name" "${VALUES[$at/module-fixes]}"; then echo "$name fix"; else echo "$name always"; fi
		done
		for name in ${VALUES[$at/early-fixes]}; do echo "$name early-fix"; done
		for name in ${VALUES[$at/module-fixes]}; do
			among "$name" "${VALUES[$at/prerequisites]}" ||
				entries "$QUEUE/${FOLDER[$name]}/series" | sed "s,^,${FOLDER[$name]}/,; s/\$/ early-fix/"
		done
		for name in ${VALUES[$at/provides]}; do echo "$name upstream"; done
		for name in $KERNEL_SERIES ${VALUES[$at/supports]}; do
			among "$name" "$like" || continue
			old_manifest_allows "$1" "$name" || continue
			echo "$name $({ value "$name" replaces; sed -n "s/ $name\$//p" <<<"$replaces"; } |
				      xargs -r echo replaces)"
		done
		[ -n "${VALUES[$at/supports]}" ] || echo '*'
	} | awk '!seen[$1]++'
}

# old_place PATH: print it, or where an earlier release has left that file of $BASE.
old_place()
{
	local old tail

	if [[ $1 =~ ^(rebased/)?(.*/)?([^/]+/[^/]+)$ ]]; then
		tail=${BASH_REMATCH[3]}
		for old in "${BASH_REMATCH[1]}$OLD_COPIES"/{"$BASE"/,}"$tail"; do
			[[ -e $QUEUE/$1 || ! -f $QUEUE/$old ]] || { echo "$old"; return; }
		done
	fi
	echo "$1"
}

# old_module_form PATCH: the file that the package takes for it, if the base names one.
old_module_form()
{
	local file=${VALUES[base/$BASE/module-patches]:-/dev/null}/${1##*/}

	[ -f "$file" ] && echo "$file"
}
