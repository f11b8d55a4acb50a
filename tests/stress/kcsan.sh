# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Telling KCSAN's reports on the patched code from those on the rest, for
# scripts/stress.

# functions COMMIT: read the C files that differ from the base. Print
# "changed F" for each function with a changed line, and "calls F G".
functions()
{
	local file

	base_git diff --name-only --diff-filter=d base "$1" -- '*.[ch]' ':!tools' |
	while read -r file; do
		base_git diff -U1000000 base "$1" -- "$file"
	done | awk '
	{ changed = /^[-+]/; removed = /^-/; $0 = substr($0, 2) }
	!inside && !removed && /^[A-Za-z_].*\(/ {
		name = $0
		sub(/\(.*/, "", name)
		sub(/.*[^A-Za-z0-9_]/, "", name)
	}
	!removed && /^\{/ { inside = 1 }
	inside && changed { print "changed", name }
	inside && !removed {
		while (match($0, /[A-Za-z0-9_]+\(/)) {
			print "calls", name, substr($0, RSTART, RLENGTH - 1)
			$0 = substr($0, RSTART + RLENGTH)
		}
		if (/^\}/)
			inside = 0
	}' | sort -u
}

# our_symbols FUNCTIONS SYMBOLS: the names under which a report can show a
# changed function. One that has no symbol was inlined into its callers.
our_symbols()
{
	awk '
	FILENAME == ARGV[2] { sub(/\..*/, "", $3); symbol[$3]; next }
	$1 == "changed" { ours[$2] }
	$1 == "calls" { caller[++n] = $2; callee[n] = $3 }
	END {
		do {
			more = 0
			for (i = 1; i <= n; i++)
				if (callee[i] in ours && !(callee[i] in symbol) &&
				    !(caller[i] in ours)) {
					ours[caller[i]]
					more = 1
				}
		} while (more)
		for (name in ours)
			print name
	}' "$1" "$2" | sort
}

# judge_races OURS CONSOLE: list each race once. It is a failed check if
# either access is in a function named in the file OURS.
judge_races()
{
	tr -d '\r' <"$2" | sed -n 's/.*BUG: KCSAN: //p' | sort | uniq -c | awk '
	FILENAME == ARGV[1] { ours[$1]; next }
	{
		times = $1
		sub(/^ *[0-9]+ /, "")
		hit = 0
		for (i = 1; i <= NF; i++) {
			name = $i
			sub(/[.+].*/, "", name)
			hit += name in ours
		}
		failed += hit
		print (hit ? "not ok" : "# in the base:"), $0, "(" times " reports)"
	}
	END { if (!failed) print "ok KCSAN found no race in the patched functions" }
	' "$1" -
}

# check_races KERNEL COMMIT NAME: judge the console of the guest run NAME.
check_races()
(
	scratch
	functions "$2" >"$SCRATCH/functions"
	awk '{ print $2 }' "$SCRATCH/functions" | uniq >"$SCRATCH/names"
	"$ROOT/scripts/guest" "$1" "$3-symbols" \
		grep -Fwf "$SCRATCH/names" /proc/kallsyms >"$SCRATCH/symbols" ||
		die "cannot find the patched functions in the kernel" \
		    "Use a BASE and SERIES that change some."
	our_symbols "$SCRATCH/functions" "$SCRATCH/symbols" >"$SCRATCH/ours"
	judge_races "$SCRATCH/ours" "$OUT/logs/$3.console"
)
