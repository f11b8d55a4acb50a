# SPDX-License-Identifier: GPL-2.0
# Reading kernels/: each folder's files "base" and "stack". docs/kernels.md has both.
. "${BASH_SOURCE%/*}/../core/base.sh"
. "${BASH_SOURCE%/*}/manifest.sh"

BASE_KEYS=(package version suites sha256 release-url fallback-suites url commit megabytes
	   follows backport modules omits options stock-kernel stock-kernel-13 has lacks requires)

# Set BASES to their names, oldest first, and read them. Needs the manifests.
load_kernels()
{
	local ENTRIES file name old stack names=()

	old=$(old_bases)
	for file in "$ROOT"/kernels/*/base; do
		name=${file%/*}
		name=${name##*/}
		among "$name" "$old" || names+=("$name")
	done
	# shellcheck disable=SC2086 # names
	BASES=$(printf '%s\n' "${names[@]}" $old | sort -V)
	BASES=${BASES//$'\n'/ }
	VALUES[stack/named]=
	for name in "${names[@]}"; do
		VALUES[base/$name/file]=kernels/$name/base VALUES[base/$name/folder]=kernels/$name
		read_keys "$ROOT/kernels/$name/base" "base/$name" "${BASE_KEYS[@]}"
		file=$QUEUE/kernels/$name/stack
		[ -f "$file" ] || file=$ROOT/kernels/$name/stack
		[ -f "$file" ] || die "kernels/$name/stack is missing" "Copy that of the nearest kernel."
		read_entries "$file"
		printf -v stack '%s\n' "${ENTRIES[@]}"
		read_stack "$name" "kernels/$name/stack" <<<"$stack"
		VALUES[stack/named]+=" ${VALUES[base/$name/series]}"
	done
	for name in $old; do
		read_old_base "$name" "${BASE_KEYS[@]}"
		stack=$(old_stack "$name" "${names[@]}")
		read_stack "$name" "${VALUES[base/$name/file]}" <<<"$stack"
	done
	for name in $BASES; do
		[ -z "${VALUES[base/$name/others]}" ] || add_others "$name"
		among "${VALUES[base/$name/follows]:-$name}" "$BASES" ||
			die "${VALUES[base/$name/file]} follows an unknown kernel" "Choose one of: $BASES"
	done
}

# read_stack BASE FILE <LINES: set VALUES[base/BASE/series], and the same for each role.
read_stack()
{
	local record=base/$1 name role rest

	for role in series others always fix early-fix upstream module replaces; do
		VALUES[$record/$role]=
	done
	while read -r name role rest; do
		[[ $role$rest =~ ^(always|fix|early-fix|upstream|module|)$ || ($role == replaces && $rest) ]] ||
			die "$2: cannot use '$role${rest:+ $rest}' after $name" \
			    "Write always, fix, early-fix, upstream, module, or replaces and names."
		case $role:$name in
		:) ;;
		:\*) VALUES[$record/others]=yes ;;
		early-fix:*) VALUES[$record/$role]+="$name " ;;
		*) add_series "$1" "$2" "$name" "$role" "$rest" ;;
		esac
	done
}

# add_series BASE FILE NAME ROLE REPLACED
add_series()
{
	local record=base/$1 name

	for name in "$3" $5; do
		[ -n "${FOLDER[$name]:-}" ] ||
			die "$2 names the unknown series '$name'" "Correct the name, or restore its folder."
		[ "$name" = "$3" ] || VALUES[$record/replaces]+="$name $3"$'\n'
	done
	! among "$3" "${VALUES[$record/series]}" || die "$2 names $3 twice" "Remove one of the lines."
	VALUES[$record/series]+="$3 "
	[[ $4 =~ ^(replaces)?$ ]] || VALUES[$record/$4]+="$3 "
	[ "$4" != fix ] || VALUES[$record/always]+="$3 "
}

# add_others BASE: the series that no stack names, so that a new one needs no line.
add_others()
{
	local name base taken=${VALUES[stack/named]}

	for base in $BASES; do taken+=" ${VALUES[base/$base/always]}"; done
	for name in $KERNEL_SERIES "${!FOLDER[@]}"; do
		among "$name" "$taken ${VALUES[base/$1/series]}" || ! old_manifest_allows "$1" "$name" ||
			add_series "$1" "the manifest of $name" "$name" replaces "${VALUES[$name/replaces]}"
	done
}

default_base()
{
	[ -f "$ROOT/kernels/default" ] || die "kernels/default is missing" "Write one of these there: $BASES"
	entries "$ROOT/kernels/default"
}

# The kernel that the default one follows, or else that itself.
first_base()
{
	local name

	name=$(default_base)
	echo "${VALUES[base/$name/follows]:-$name}"
}

# followers BASE: the kernels that take its patches, oldest first.
followers()
{
	local name

	for name in $BASES; do
		[ "${VALUES[base/$name/follows]}" != "$1" ] || echo "$name"
	done
}
