# SPDX-License-Identifier: GPL-2.0
# Which base's form of the patches suits $KDIR. Call these from $ROOT, with $SCRATCH.
. "${BASH_SOURCE%/*}/inspect.sh"

# likeness BASE: print how many marks that base has, if the tree has them all.
likeness()
{
	local key word file count=0

	for word in ${VALUES[base/$1/upstream]}; do
		kdir_has_own "$word" || return 0
		count=$((count + 1))
	done
	for key in has lacks; do
		while read -r word file; do
			"kdir_${key}_word" "$word" "$file" || return 0
			count=$((count + 1))
		done < <(base_field "$1" "$key")
	done
	echo "$count"
}

# Print the base with the most marks. Of equals, that is the default, or else the oldest.
form_for_kdir()
{
	local form base count most=0

	form=$(first_base)
	for base in $(default_base) $BASES; do
		count=$(likeness "$base")
		[ "${count:-0}" -le "$most" ] || form=$base most=$count
	done
	echo "$form"
}

need_recent_kdir()
{
	local word file

	read -r word file <<<"${VALUES[base/$BASE/requires]}"
	[ -z "$file" ] || ! kdir_lacks_word "$word" "$file" ||
		die "$BASE_TITLE is too old: it has no $word()" \
		    "The oldest kernel that the series are made for is Linux $BASE."
}

# take_form BASE SERIES [TITLE]: set those, and the name of the tree in messages. For one
# that is empty, go by what the tree has.
take_form()
{
	local base=$1

	[ -n "$base" ] || base=$(scratch; cd "$ROOT" && form_for_kdir)
	switch_base "$base"
	BASE_TITLE=${3:-$KDIR} SERIES=${2:-$(stand_in "$MAIN_SERIES")}
	[ -n "${RANGE:-}" ] || need_recent_kdir
}
