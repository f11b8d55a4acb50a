# SPDX-License-Identifier: GPL-2.0
# What each folder of patches says about itself. docs/building.md has the keys.
# The folders are read from $QUEUE, which is the project unless a caller sets it.
. "${BASH_SOURCE%/*}/../core/base.sh"
. "${BASH_SOURCE%/*}/released.sh"

MANIFEST_KEYS=(needs tree rfc entry offers symbol test on-stock every-step
	       any-kernel provoked module-optional module-test)
OFFERS='flag switches auto-limit isolation'

# Set FOLDER[NAME] for each folder, MAIN_SERIES to the name of patches/ itself,
# and KERNEL_SERIES to the names of those that have a cover letter.
# shellcheck disable=SC2034 # for series.sh
load_manifests()
{
	local dir name

	: "${QUEUE:=$ROOT}"
	FOLDER=()
	for dir in "$QUEUE"/{patches,patches/*,kernels/*/*,"$OLD_COPIES"/*}/; do
		name=${dir%/}
		name=${name##*/}
		[[ $dir == "$QUEUE"/patches/* || -f $dir/series ]] || continue
		if [ ${#FOLDER[@]} -eq 0 ]; then
			[ ! -f "$dir/manifest" ] ||
				read_keys "${dir}manifest" main name "${MANIFEST_KEYS[@]}" "${OLD_MANIFEST_KEYS[@]}"
			name=${VALUES[main/name]:-$OLD_MAIN_SERIES}
			MAIN_SERIES=$name KERNEL_SERIES=$name
			load_manifest "$name" "${dir%/}" name
		else
			[ ! -f "$dir/cover-letter.txt" ] || KERNEL_SERIES+=" $name"
			load_manifest "$name" "${dir%/}"
		fi
	done
	for name in "${!FOLDER[@]}"; do
		check_manifest "$name"
	done
}

# load_manifest NAME FOLDER [KEY]
load_manifest()
{
	local file=$2/manifest

	FOLDER[$1]=${2#"$QUEUE"/}
	[ -f "$file" ] || file=/dev/null
	read_keys "$file" "$1" "${MANIFEST_KEYS[@]}" "${OLD_MANIFEST_KEYS[@]}" "${@:3}"
	load_old_files "$1" "$2"
}

check_manifest()
{
	local where="the manifest of $1" word configs

	for word in ${VALUES[$1/needs]}; do
		[ -n "${FOLDER[$word]:-}" ] ||
			die "$where names the unknown series '$word'" "The series are: $KERNEL_SERIES"
	done
	for word in ${VALUES[$1/offers]}; do
		among "$word" "$OFFERS" || die "$where offers the unknown '$word'" "Choose from: $OFFERS"
	done
	[[ ${VALUES[$1/tree]:=net-next} =~ ^(net|net-next|stable|openvpn)$ ]] ||
		die "$where has the unknown tree '${VALUES[$1/tree]}'" \
		    "Choose net, net-next, stable or openvpn."
	for word in rfc module-optional; do
		[[ ${VALUES[$1/$word]:=no} =~ ^(yes|no)$ ]] ||
			die "$where has '$word = ${VALUES[$1/$word]}'" "Write yes or no."
	done
	while read -r _ configs; do
		for word in $configs; do
			[ -f "$ROOT/scripts/configs/$word.config" ] ||
				die "$where limits a test to the unknown config '$word'" \
				    "Write one test a line, then any configs of scripts/configs/."
		done
	done <<<"${VALUES[$1/test]}"
}

# series_with KEY WORD: the folders whose manifests have that word there.
series_with()
{
	local name

	for name in "${!FOLDER[@]}"; do
		! among "$2" "${VALUES[$name/$1]}" || echo "$name"
	done | sort
}

# A program that no manifest lists would never run.
need_listed_tests()
{
	local listed name file

	listed=$(for name in "${!FOLDER[@]}"; do value "$name" test; done |
		 sed 's/\s.*//; s,.*/,,')
	for file in "$ROOT"/selftests/{,*/}*.c; do
		among "$(basename -- "$file" .c)" "$listed" ||
			die "no series lists the test ${file#"$ROOT"/}" \
			    "Add a line 'test = NAME' to the manifest of its series."
	done
}
