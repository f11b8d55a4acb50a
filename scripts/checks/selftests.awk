# SPDX-License-Identifier: GPL-2.0
# The lists in a selftest Makefile are sorted and have one entry a line.

function report(why)
{
	print FILENAME ":" FNR ": " why
}

{ text = $0 }
!list && match(text, /^(TEST_[A-Z_]+|TARGETS) *[:+]?=/) {
	list = text
	sub(/ *[:+]?=.*/, "", list)
	text = substr(text, RLENGTH + 1)
	# TARGETS is one list of many assignments.
	if (list != "TARGETS" || previous != list)
		last = ""
	previous = list
}
list {
	more = sub(/\\$/, "", text)
	sub(/#.*/, "", text)
	count = text ~ /\$\(/ ? 0 : split(text, words)
	if (count > 1)
		report(list " needs one entry a line")
	if (count) {
		key = words[1]
		sub(/\.(sh|py)$/, "", key)
		if (key < last)
			report(list " is not sorted: " words[1])
		last = key
	}
	if (!more)
		list = ""
}
