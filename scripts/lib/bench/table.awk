# SPDX-License-Identifier: GPL-2.0
# After bench-stats.awk: print a table for each metric that has a chart, with
# intervals and comparisons, then one of the medians of the other metrics.

function plain(x,	size)
{
	size = x < 0 ? -x : x
	if (about["compare"] == "difference" && x != int(x))
		return sprintf("%.1f", x)
	return sprintf(size >= 100 || x == int(x) ? "%.0f" : "%.3g", x)
}

function compared(x)
{
	return sprintf(about["compare"] == "difference" ? "%+.1f" : \
		       x >= 0.1 ? "%.2f" : "%.2g", x)
}

function put(text)
{
	cell[rows, ++cells] = text
	if (length(text) > width[cells])
		width[cells] = length(text)
	if (rows > 1 && text != "")
		used[cells] = 1
}

function row(name, column)
{
	rows++
	cells = 0
	put(name)
	put(column)
}

# Print the rows, without the columns that stayed empty.
function flush(heading,	r, c, line)
{
	if (rows > 1)
		print "\n" heading
	for (r = 1; rows > 1 && r <= rows; r++) {
		line = ""
		for (c = 1; c <= cells; c++)
			if (c in used)
				line = line sprintf("  %-" width[c] "s", cell[r, c])
		sub(/ +$/, "", line)
		print line
	}
	rows = 0
	split("", width)
	split("", used)
}

function comparison(metric, name, column, other,	n)
{
	if (other ~ /^\//)
		other = substr(column, 1, index(column, "/") - 1) other
	if (other == column || !(n = pairs(metric, name, column, other)))
		return ""
	return compared(MEDIAN) (n > 1 ? " [" compared(LOW) ", " compared(HIGH) "]" : "")
}

function main_table(metric,	references, total, i, j, k, n, name, column, label)
{
	total = split(about["references"], references, " ")
	row("case", "kernel")
	put("n")
	put("median")
	put("interval")
	for (k = 1; k <= total; k++)
		put((about["compare"] == "difference" ? "minus " : "ratio to ") \
		    (references[k] ~ /^\// ? "own" : "") references[k])
	for (i = 1; i <= count["case"]; i++) {
		for (j = 1; j <= count["column"]; j++) {
			name = list["case", i]
			column = list["column", j]
			if (!(n = figures(metric, name, column)))
				continue
			row(name, column)
			put(n)
			put(plain(MEDIAN))
			put(n > 1 ? "[" plain(LOW) ", " plain(HIGH) "]" : "")
			for (k = 1; k <= total; k++)
				put(comparison(metric, name, column, references[k]))
		}
	}
	label = chart[metric]
	sub(/^log /, "", label)
	flush(metric ": " label)
}

function other_table(	metrics, texts, total, any, i, j, k)
{
	row("case", "kernel")
	for (k = 1; k <= count["metric"]; k++)
		if (!(list["metric", k] in chart))
			put(metrics[++total] = list["metric", k])
	for (i = 1; i <= count["case"]; i++) {
		for (j = 1; j <= count["column"]; j++) {
			any = 0
			for (k = 1; k <= total; k++) {
				texts[k] = ""
				if (figures(metrics[k], list["case", i], list["column", j])) {
					texts[k] = plain(MEDIAN)
					any = 1
				}
			}
			if (!any)
				continue
			row(list["case", i], list["column", j])
			for (k = 1; k <= total; k++)
				put(texts[k])
		}
	}
	flush("Medians of the other metrics")
}

# For each column, those with less of the first chart's metric and more of the
# metric "against". The whole interval must be more than a thousandth away.
function beaten(	cost, gain, i, j, k, name, column, other, by)
{
	cost = first_metric()
	gain = about["against"]
	row("case", "kernel")
	put("beaten by")
	for (i = 1; i <= count["case"]; i++) {
		for (j = 1; j <= count["column"]; j++) {
			name = list["case", i]
			column = list["column", j]
			if (!figures(cost, name, column))
				continue
			by = ""
			for (k = 1; k <= count["column"]; k++) {
				other = list["column", k]
				if (pairs(cost, name, other, column) && HIGH < 0.999 &&
				    pairs(gain, name, other, column) && LOW > 1.001)
					by = by (by ? " " : "") other
			}
			row(name, column)
			put(by ? by : "none")
		}
	}
	flush("What gives both less " cost " and more " gain ", by over 0.1%")
}

# Each line is "CASE COLUMN: WHY". Name the cases only if others were measured.
function gaps(	i, line, gap, cases)
{
	for (i = 1; i <= count["# not measured"]; i++) {
		line = list["# not measured", i]
		gap = substr(line, index(line, " ") + 1)
		enlist("gap", gap)
		if (("column", substr(gap, 1, index(gap, ":") - 1)) in listed)
			cases[gap] = cases[gap] " " substr(line, 1, index(line, " ") - 1)
	}
	for (i = 1; i <= count["gap"]; i++) {
		gap = list["gap", i]
		print "Not measured: " gap (gap in cases ? ", in" cases[gap] : "")
	}
}

END {
	print about["title"] (count["metric"] ? " (" conditions() ")" : "")
	for (m = 1; m <= count["# kernel"]; m++)
		print "  " list["# kernel", m]
	for (m = 1; m <= count["metric"]; m++)
		if (list["metric", m] in chart)
			main_table(list["metric", m])
	other_table()
	if (about["against"])
		beaten()
	print ""
	gaps()
	if (count["round"] > 1)
		print "An interval holds the median with 95% confidence; below n = 6 it is only the range."
}
