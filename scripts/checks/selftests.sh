# SPDX-License-Identifier: GPL-2.0
# netdev's rules for selftests: each is wired up, the lists are sorted, and
# shell is clean.

top=tools/testing/selftests

applies()
{
	touches "$top"
}

# sorted FILE: its lines, with underscores ignored.
sorted()
{
	awk '/^#/ || !NF { next }
	     { key = $0; sub(/=.*/, "", key); gsub(/_/, "", key) }
	     key < last { print FILENAME ":" FNR ": not sorted: " $0 }
	     { last = key }' "$1"
}

# listed COMMIT FILE WORD
listed()
{
	exists "$1" "$2" && base_git cat-file blob "$1:$2" | sed 's/#.*//' |
		tr -s ' \t=' '\n' | sed 's,^/,,' | grep -xF -- "$3" >/dev/null
}

program_rules()
{
	local commit=$1 file=$2 dir=${2%/*} name=${2##*/}

	case $file in
	*.c)
		grep -qE '^(int main\(|TEST_HARNESS_MAIN)' "$file" || return 0
		name=${name%.c}
		listed "$commit" "$dir/.gitignore" "$name" ||
			echo "$file: $name is not in .gitignore"
		;;
	*.sh)
		# 1 means that it found something.
		shellcheck --norc -x -e SC2317,SC2329 -f gcc \
			   -P "$BASE_DIR/src/$dir:SCRIPTDIR" "$file" || [ $? -eq 1 ]
		;;&
	*)
		[ "$(head -c 2 "$file")" != '#!' ] ||
			[[ $(base_git ls-tree "$commit" "$file") = 100755* ]] ||
			echo "$file: not executable"
		;;
	esac
	listed "$commit" "$dir/Makefile" "$name" ||
		echo "$file: $name is not in the Makefile"
}

findings()
{
	local commit=$1 file dir

	extract_touched "$commit" "$top"
	for file in "${FILES[@]}"; do
		say "Reading $file"
		case $file in
		*.c | *.sh | *.py) program_rules "$commit" "$file" ;;
		*/config | */.gitignore) sorted "$file" ;;
		*/Makefile)
			awk -f "$ROOT/scripts/checks/selftests.awk" "$file"
			dir=${file#"$top"/}
			[[ $dir = Makefile || " ${BASE_OMIT[*]} " == *"=$top/Makefile "* ]] ||
				listed "$commit" "$top/Makefile" "${dir%/*}" ||
				echo "$file: ${dir%/*} is not in TARGETS of $top/Makefile"
			;;
		esac
	done
}

check()
{
	need shellcheck
	new_findings findings
}
