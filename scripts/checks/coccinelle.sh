# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2153 # check.sh describes COMMIT
# No new report from the kernel's Coccinelle rules.
#
# spatch gets only the functions that the patch bears on: see functions.awk.
# Starting it costs as much as running most rules. So each rule runs once for all
# the patches, on a folder of DIGEST/PATH files, and the reports are kept by that
# name. Headers, which only supply types, are those of the base.

applies()
{
	touches_kernel_code
}

# versions old|new: put that side of each file that the patch $COMMIT touches into
# $SCRATCH/cut/DIGEST/PATH, and print those names.
versions()
(
	local file version

	cd "$SCRATCH" || exit
	for file in $(touched "${BUILD_PATHS[@]}"); do
		base_git cat-file blob "$COMMIT^:$file" >old 2>/dev/null || true
		base_git cat-file blob "$COMMIT:$file" >new
		base_git diff-tree -U0 "$COMMIT^" "$COMMIT" -- "$file" >changes
		awk -f "$ROOT/scripts/checks/functions.awk" changes old new
		version=$(digest <"$1.cut")/$file
		install -D -m 644 "$1.cut" "cut/$version"
		echo "$version"
	done
)

# run_rule RULE: on the folder "files", into RULE.out.
run_rule()
{
	local out=${1//\//-}.out options

	read -ra options < <(sed -n 's,^// *Options:,,p' "$rules/$1") || true
	spatch -D report --very-quiet --no-show-diff --cocci-file "$rules/$1" \
	       --include-headers-for-types \
	       "${options[@]}" "${includes[@]}" --dir files >"$out" 2>"$out.err" ||
		echo "Fatal error: exit status $?" >>"$out.err"
	! grep -E '^(EXN|Fatal error)' "$out.err" >&2 ||
		die "spatch failed on $1: $(tail -n 3 "$out.err" | tr '\n' ' ')"
	sed -i "s/\$/ [${out%.out}]/" "$out"
}

# memo_for RULES: the folder that keeps their reports.
memo_for()
{
	echo "$memo/$(digest <<<"$1")"
}

# scan RULES VERSION...: bring the memo up to date for these.
scan()
(
	local list=$1 kept version rule todo=() includes=() dir
	shift

	kept=$(memo_for "$list")
	cd "$(mktemp -d -p "$SCRATCH")" || exit
	for version; do
		[ ! -e "$kept/$version" ] || continue
		install -D "$SCRATCH/cut/$version" "files/$version"
		todo+=("$version")
		dir=${version#*/}
		among "$BASE_DIR/src/${dir%/*}" "${includes[*]}" ||
			includes+=(-I "$BASE_DIR/src/${dir%/*}")
	done
	[ ${#todo[@]} -gt 0 ] || exit 0
	for dir in {"arch/$(arch_field kernel)/",}include{,/uapi}; do
		includes+=(-I "$BASE_DIR/src/$dir")
	done

	for rule in $list; do
		say "$rule"
		wait_for_cpu
		{ run_rule "$rule"; touch "${rule//\//-}.done"; } &
	done
	wait
	for rule in ${list//\//-}; do
		[ -e "$rule.done" ] || exit 1
	done
	for version in "${todo[@]}"; do
		matching -hF "files/$version:" ./*.out | sed -E 's,(\./)?files/[0-9a-f]+/,,g' >report
		mkdir -p "$kept/${version%/*}"
		mv report "$kept/$version"
	done
)

findings()
{
	local list=$all side=new rule version files

	# For the parent, only the rules that the patch trips matter.
	if [ "$1" != "$COMMIT" ]; then
		side=old
		list=$(for rule in $all; do
			! grep -qF "[${rule//\//-}]" "$SCRATCH/after" || echo "$rule"
		done)
	fi
	lines files versions "$side"
	scan "$list" "${files[@]}"
	for version in "${files[@]}"; do
		say "${version#*/}: $(wc -w <<<"$list") rules"
		cat "$(memo_for "$list")/$version"
	done
}

every_version()
{
	local commit

	for commit in "${COMMITS[@]}"; do COMMIT=$commit versions new; done | sort -u
}

check()
{
	local rules=$BASE_DIR/src/scripts/coccinelle all memo files version

	# Two rules have OCaml scripts, and the rest report through Python.
	need spatch ocamlfind ocamlopt python3
	all=$(cd "$rules" && grep -rlE --include='*.cocci' 'virtual\s+report' | sort)
	memo=$BASE_DIR/checks/coccinelle-$({
		spatch --version
		declare -f run_rule scan
	} | digest)
	for version in $(versions new); do
		[ ! -e "$(memo_for "$all")/$version" ] || continue
		lines files every_version
		scan "$all" "${files[@]}"
		break
	done
	new_findings findings
}
