# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2153 # check.sh describes COMMIT
# No new report from the kernel's Coccinelle rules.
#
# Starting spatch costs as much as running most rules. So each rule runs once
# for all the patches, on a folder of BLOB/PATH files, and its reports are kept
# by blob. Headers, which only supply types, are those of the base.

applies()
{
	touches_kernel_code
}

# versions COMMIT: BLOB/PATH of each file that the patch $COMMIT touches.
versions()
{
	local file

	for file in $(touched "${BUILD_PATHS[@]}"); do
		! exists "$1" "$file" || echo "$(base_git rev-parse "$1:$file")/$file"
	done
}

# run_rule RULE: on the folder "files", into RULE.out.
run_rule()
{
	local out=${1//\//-}.out options

	read -ra options < <(sed -n 's,^// *Options:,,p' "$rules/$1") || true
	spatch -D report --very-quiet --no-show-diff --cocci-file "$rules/$1" \
	       "${options[@]}" "${includes[@]}" --dir files >"$out" 2>"$out.err" ||
		echo "Fatal error: exit status $?" >>"$out.err"
	! grep -E '^(EXN|Fatal error)' "$out.err" >&2 ||
		die "spatch failed on $1: $(tail -n 3 "$out.err" | tr '\n' ' ')"
}

# scan RULES VERSION...: bring the memo up to date for these.
scan()
(
	local list=$1 version rule todo=() includes=() dir
	shift

	cd "$(mktemp -d -p "$SCRATCH")" || exit
	for version; do
		for rule in $list; do
			[ ! -e "$memo/$version/${rule//\//-}" ] || continue
			mkdir -p "files/${version%/*}"
			base_git cat-file blob "${version%%/*}" >"files/$version"
			todo+=("$version")
			dir=${version#*/}
			includes+=(-I "$BASE_DIR/src/${dir%/*}")
			break
		done
	done
	[ ${#todo[@]} -gt 0 ] || exit 0
	for dir in {arch/x86/,}include{,/uapi}; do
		includes+=(-I "$BASE_DIR/src/$dir")
	done

	for rule in $list; do
		say "$rule"
		while [ "$(jobs -rp | wc -l)" -ge "$(nproc)" ]; do wait -n || true; done
		{ run_rule "$rule"; touch "${rule//\//-}.done"; } &
	done
	wait
	for rule in ${list//\//-}; do
		[ -e "$rule.done" ] || exit 1
		for version in "${todo[@]}"; do
			mkdir -p "$memo/$version"
			matching -F "files/$version:" "$rule.out" |
				sed -E -e 's,(\./)?files/[0-9a-f]+/,,g' \
				       -e "s/\$/ [$rule]/" >report
			mv report "$memo/$version/$rule"
		done
	done
)

findings()
{
	local list=$all rule version files

	mapfile -t files < <(versions "$1")
	# For the parent, only the rules that the patch trips matter.
	[ "$1" = "$COMMIT" ] || list=$(for rule in $all; do
		! grep -qF "[${rule//\//-}]" "$SCRATCH/after" || echo "$rule"
	done)
	scan "$list" "${files[@]}"
	for version in "${files[@]}"; do
		say "${version#*/}: $(wc -w <<<"$list") rules"
		for rule in ${list//\//-}; do
			cat "$memo/$version/$rule"
		done
	done
}

check()
{
	local rules=$BASE_DIR/src/scripts/coccinelle all memo files commit

	# Two rules have OCaml scripts, and the rest report through Python.
	need spatch ocamlfind ocamlopt python3
	all=$(cd "$rules" && grep -rlE --include='*.cocci' 'virtual\s+report' | sort)
	memo=$BASE_DIR/checks/coccinelle-$({
		spatch --version
		declare -f run_rule scan
	} | digest)
	mapfile -t files < <(for commit in "${COMMITS[@]}"; do
		COMMIT=$commit versions "$commit"
	done | sort -u)
	scan "$all" "${files[@]}"
	new_findings findings
}
