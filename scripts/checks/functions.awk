# SPDX-License-Identifier: GPL-2.0
# awk -f functions.awk DIFF OLD NEW: write OLD.cut and NEW.cut, which lack the
# functions that the diff, made with -U0, has no bearing on. Every line keeps its
# number. A function stays if
#
#   - it is changed,
#   - a changed line names it, as a call or an initializer does,
#   - it names a function that is changed, as a caller does, or
#   - it names a member, variable or macro whose declaration is changed.
#
# A function has a "{" and a "}" on lines of their own. All other text stays.

function words(text, set,	n, word)
{
	for (n = split(text, word, /[^A-Za-z0-9_]+/); n; n--)
		set[word[n]]
}

# Record the function whose body spans these lines, if it is one.
function found(side, open, end,	i, text, called)
{
	for (i = open - 1; i && line[side, i] !~ /^(#|$)|([;}]|\*\/)$/; i--) {
		text = line[side, i]
		if (!called && text ~ /^[A-Za-z_][^=]*\(/) {
			sub(/ *\(.*/, "", text)
			sub(/.*[^A-Za-z0-9_]/, "", text)
			called = text
		}
	}
	if (!called)
		return
	name[++count] = called
	brace[side, open]
	while (++i <= end) {
		owner[side, i] = count
		if (i > open)
			inside[side, i]
	}
}

function declared(text)
{
	if (match(text, /^# *define +[A-Za-z0-9_]+/) ||
	    (text !~ /^[ \t]*\/?\*/ && match(text, /[A-Za-z0-9_]+[ \t]*[[;=,:(]/)))
		words(substr(text, RSTART, RLENGTH), changed)
}

# One side of a hunk, as "START" or "START,LENGTH".
function hunk(side, range,	part, size, i)
{
	size = split(range, part, ",") > 1 ? part[2] : 1
	for (i = part[1] + 0; i < part[1] + size; i++)
		if ((side, i) in owner)
			changed[name[owner[side, i]]]
		else if (side == 2)
			declared(line[side, i])
}

# Whether that line has a word of the set.
function mentions(key, set,	has, word)
{
	words(line[key], has)
	for (word in has)
		if (word != "" && word != "define" && word in set)
			return 1
	return 0
}

FILENAME == ARGV[1] {
	if (/^@@ /)
		hunks[substr($2, 2) " " substr($3, 2)]
	else if (/^[-+]/)
		words($0, keep)
	next
}

{
	side = FILENAME == ARGV[2] ? 2 : 3
	line[side, FNR] = $0
	lines[side] = FNR
}

$0 == "{" { open = FNR }
/^}/ {
	if ($0 == "}" && open)
		found(side, open, FNR)
	open = 0
}

END {
	for (key in hunks) {
		split(key, range, " ")
		hunk(2, range[1])
		hunk(3, range[2])
	}
	for (key in owner)
		if (mentions(key, changed))
			keep[name[owner[key]]]
	for (key in owner)
		if (name[owner[key]] in keep)
			words(line[key], used)

	# What those call is left as a prototype, for its type.
	for (side = 2; side <= 3; side++) {
		printf "" >(ARGV[side] ".cut")
		for (i = 1; i <= lines[side]; i++) {
			text = line[side, i]
			if ((side, i) in owner && !(name[owner[side, i]] in keep)) {
				if (!(name[owner[side, i]] in used) || (side, i) in inside)
					text = ""
				else if ((side, i) in brace)
					text = ";"
			}
			print text >(ARGV[side] ".cut")
		}
	}
}
