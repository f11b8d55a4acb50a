# SPDX-License-Identifier: GPL-2.0
# The Spin models, as listed in models/scenarios and models/faults.
. "${BASH_SOURCE%/*}/../core/lists.sh"

SPIN_DEPTH=1000000
SPIN_MEGABYTES=1000

spin_cases()
{
	{ entries "$ROOT/models/scenarios"; entries "$ROOT/models/faults"; } |
		awk '{ print $1 }'
}

# spin_row FILE NAME: the other columns of that row, or nothing.
spin_row()
{
	entries "$ROOT/models/$1" | awk -v name="$2" '$1 == name { $1 = ""; print }'
}

# spin_search ORDER MODEL OPTION...: leave the verifier's report in "log".
spin_search()
{
	local order=$1 model=$2
	shift 2

	cp "$ROOT"/models/*.pml .
	# Most searches are shorter than an optimising compiler's run.
	{
		spin "${@/#/-D}" -a "$model.pml" &&
			gcc -O0 -w -D"$order" -DSAFETY -DNOREDUCE \
			    -DMEMLIM="$SPIN_MEGABYTES" -o pan pan.c &&
			./pan -n -m"$SPIN_DEPTH" -w22
	} >log 2>&1
}

# spin_run CASE: work in the current folder, and print the verdict.
spin_run()
{
	local name=$1 order=DFS scenario property options found states

	read -r scenario property < <(spin_row faults "$name") || scenario=$name
	read -ra options < <(spin_row scenarios "$scenario") ||
		{ echo "there is no scenario $scenario"; return 1; }
	if [ -n "$property" ]; then
		options+=("$(tr a-z- A-Z_ <<<"$name")")
		# Breadth first gives a trail that is short enough to read.
		order=BFS
	fi
	spin_search "$order" "${options[@]}" ||
		{ echo "the search did not run"; return 1; }

	found=$(sed -n -E 's/^pan:1: (assertion violated +!\((\w+)\)|(.*)) \(at .*/\2\3/p' log)
	states=$(awk '/ states, stored/ { print $1 }' log)
	if [ -n "$found" ] && [ "$found" = "$property" ]; then
		echo "counter-example in $scenario: $found"
	elif [ -n "$found" ]; then
		echo "expected ${property:-no counter-example}, found $found"
		return 1
	elif grep -qE 'too small|not completed|MEMLIM|out of memory' log ||
	     ! grep -q 'errors: 0$' log; then
		echo "the search is incomplete"
		return 1
	elif [ -n "$property" ]; then
		echo "expected $property, found no counter-example"
		return 1
	else
		echo "holds in all $states states"
	fi
}
