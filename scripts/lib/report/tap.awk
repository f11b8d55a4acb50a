# SPDX-License-Identifier: GPL-2.0
# Write a file of cases as one TAP document. It is flat, for prove does not count
# the cases of a nested one.

BEGIN { FS = "\t" }

# The indent keeps a note from reading as KTAP's "# Subtest:".
$1 == "note" { line[++lines] = "#   " substr($0, 6); next }

{
	label = $2
	if (sub(/: .*/, "", label) && $2 != group)
		line[++lines] = "# " $2
	group = $2
	label = label " " $3
	# "# TODO" in a name would excuse a failure, and kunit.py knows no escape.
	gsub(/#/, "%23", label)
	line[++lines] = ($1 == "pass" ? "ok " : "not ok ") (++count) " " label
}

END {
	print "TAP version 13\n1.." count + 0
	for (i = 1; i <= lines; i++)
		print line[i]
}
