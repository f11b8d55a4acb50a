# SPDX-License-Identifier: GPL-2.0
# awk -f relist.awk NAMES SERIES: print the series file with new entries.
# NAMES has a line "new-name [old-name]" for each patch, in order. Comments
# above and beside an entry move with it. Those at the top stay there, and
# those of a dropped patch go to the end.

NR == FNR { new[++count] = $1; old[count] = $2; kept[$2] = 1; next }

FNR == 1 && sub(/^\357\273\277/, "") { printf "\357\273\277" }
sub(/\r$/, "") { cr = "\r" }
!NF || $1 ~ /^#/ { pending = pending $0 cr "\n"; next }
{
	name = $1
	rest = substr($0, index($0, name) + length(name))
	sub(/^\.\//, "", name)
	if (!entries++) {
		printf "%s", pending
		pending = ""
	}
	if (name in kept) {
		above[name] = pending
		beside[name] = rest
	} else {
		dropped = dropped pending
		if (match(rest, /#.*/))
			dropped = dropped substr(rest, RSTART) cr "\n"
	}
	pending = ""
}

END {
	if (!entries) {
		printf "%s", pending
		pending = ""
	}
	for (i = 1; i <= count; i++)
		printf "%s%s%s%s\n", above[old[i]], new[i], beside[old[i]], cr
	printf "%s%s", dropped, pending
}
