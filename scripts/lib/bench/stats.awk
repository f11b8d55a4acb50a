# SPDX-License-Identifier: GPL-2.0
# Read a CSV file of scripts/bench, for bench-table.awk and bench-chart.awk.
# A "column" is KERNEL/VARIANT. Lists keep the order of first appearance.

function fail(cause)
{
	printf "error: %s\n  Give a CSV file that 'make bench' wrote.\n",
	       cause >"/dev/stderr"
	failed = 1
	exit 1
}

function enlist(kind, name)
{
	if (!((kind, name) in listed)) {
		listed[kind, name] = 1
		list[kind, ++count[kind]] = name
	}
}

# Sort v[1..n], and set MEDIAN and its interval LOW to HIGH: the k-th value from
# each end, for the largest k that holds the true median with a chance of 95%
# whatever the distribution. Below 6 values none does, and k is 1.
function summarize(v, n,	i, j, x, k, term, tail)
{
	for (i = 2; i <= n; i++) {
		x = v[i]
		for (j = i - 1; j && v[j] > x; j--)
			v[j + 1] = v[j]
		v[j + 1] = x
	}
	term = -n * log(2)
	for (k = 0; (tail += exp(term)) <= 0.025; k++)
		term += log((n - k) / (k + 1))
	if (!k)
		k = 1
	MEDIAN = (v[int((n + 1) / 2)] + v[int(n / 2) + 1]) / 2
	LOW = v[k]
	HIGH = v[n + 1 - k]
	return n
}

# Summarize one column, and return the number of its rounds.
function figures(metric, name, column,	v, n, i, key)
{
	for (i = 1; i <= count["round"]; i++) {
		key = metric SUBSEP name SUBSEP column SUBSEP list["round", i]
		if (key in value)
			v[++n] = value[key]
	}
	return n ? summarize(v, n) : 0
}

# The same for its ratio to another column, or its difference, round by round.
# A ratio to zero in any round leaves no result.
function pairs(metric, name, column, other,	v, n, i, a, b)
{
	for (i = 1; i <= count["round"]; i++) {
		a = metric SUBSEP name SUBSEP column SUBSEP list["round", i]
		b = metric SUBSEP name SUBSEP other SUBSEP list["round", i]
		if (!(a in value && b in value))
			continue
		if (about["compare"] == "difference")
			v[++n] = value[a] - value[b]
		else if (value[b])
			v[++n] = value[a] / value[b]
		else
			return 0
	}
	return n ? summarize(v, n) : 0
}

function conditions(	i, name, text)
{
	for (i = 1; i <= count["accelerator"]; i++) {
		name = list["accelerator", i]
		text = text (i > 1 ? "; " : "") \
		       (name == "tcg" ? "emulated" : \
			name == "icount" ? "emulated, counting instructions" : \
			name == "kvm" ? "in a KVM guest" : \
			name == "none" ? "on the running kernel" : name)
	}
	return text
}

# In single quotes, gnuplot substitutes nothing.
function quoted(text)
{
	gsub(/'/, "''", text)
	return "'" text "'"
}

# The metric of the first chart.
function first_metric()
{
	return substr(list["# chart", 1], 1, index(list["# chart", 1], " ") - 1)
}

BEGIN { FS = "," }

{ sub(/\r$/, "") }

/^# [a-z ]+: / {
	split_at = index($0, ": ")
	field = substr($0, 3, split_at - 3)
	about[field] = substr($0, split_at + 2)
	enlist("# " field, about[field])
	if (field == "chart")
		chart[substr(about[field], 1, index(about[field], " ") - 1)] = \
			substr(about[field], index(about[field], " ") + 1)
}

/^#/ || !NF || /^scenario,case,/ { next }

NF != 8 || $8 !~ /^-?[0-9]+(\.[0-9]+)?$/ {
	fail("line " NR " is not eight fields that end in a number")
}

($7, $2, $3 "/" $4, $5) in value {
	fail("line " NR " repeats an earlier measurement")
}

{
	enlist("case", $2)
	enlist("column", $3 "/" $4)
	enlist("round", $5)
	enlist("accelerator", $6)
	enlist("metric", $7)
	value[$7, $2, $3 "/" $4, $5] = $8 + 0
}

END {
	if (failed)
		exit 1
	if (!count["metric"] && !count["# not measured"])
		fail("the file holds no measurement")
}
