# SPDX-License-Identifier: GPL-2.0
# awk -f ours.awk ONE OTHER BETWEEN: three diffs without context. ONE and OTHER are two
# series, each on its own kernel, and BETWEEN leads from the result of the first to that
# of the second. Print its hunks that meet a change of either series. The rest is where
# the kernels differ. Line n is at place 2n, and the gap after it at 2n + 1.

# Set "first" and "last" to the places of a range such as "+12,3".
function places(range, part, count)
{
	count = split(substr(range, 2), part, ",") > 1 ? part[2] : 1
	first = 2 * part[1] + !count
	last = count ? first + 2 * count - 2 : first
	return count
}

function meets(side, range, at)
{
	places(range)
	for (at = first; at <= last; at++)
		if ((side, file, at) in changed)
			return 1
	return 0
}

/^diff --git / { file = substr($3, 3); ours = 0; next }
/^@@ / && FILENAME != ARGV[3] {
	edge = places($3) > 0
	for (at = first - edge; at <= last + edge; at++)
		changed[FILENAME, file, at] = 1
	next
}
/^@@ / { ours = meets(ARGV[1], $2) || meets(ARGV[2], $3); next }
ours && /^[-+]/ { print file ": " $0 }
