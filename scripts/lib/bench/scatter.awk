# SPDX-License-Identifier: GPL-2.0
# After stats.awk: print a gnuplot script for the metric "wanted" against the
# one on the line "# against:", with a panel for each case. A point is a variant,
# and a line joins those of one kernel.

# Print the points of one case and kernel, as a data block. Return their number.
function points(block, name, kernel,	j, column, x, low, high, total)
{
	print block " << END"
	for (j = 1; j <= count["column"]; j++) {
		column = list["column", j]
		if (index(column, kernel "/") != 1 || !figures(across, name, column))
			continue
		x = MEDIAN; low = LOW; high = HIGH
		if (!figures(wanted, name, column))
			continue
		sub(/.*\/(ring)?/, "", column)
		printf "%.10g %.10g %.10g %.10g %s\n", x, MEDIAN, low, high, column
		total++
		if (!least || low < least)
			least = low
		if (high > most)
			most = high
	}
	print "END"
	return total
}

function panel(i,	k, block, plot, style, margin)
{
	least = most = 0
	for (k = 1; k <= count["kernel"]; k++) {
		block = "$points" i "_" k
		if (!points(block, list["case", i], list["kernel", k]))
			continue
		style = " lc rgb '" colors[(k - 1) % 4 + 1] "'"
		plot = plot (plot ? ", " : "plot ") \
		       block " using 1:2:3:4 with xerrorbars pt -1" style " notitle, " \
		       block " using 1:2 with linespoints pt " (k % 2 ? 7 : 5) " ps 0.8" \
		       style " title " quoted(list["kernel", k]) ", " \
		       block " using 1:2:(strcol(5)) with labels " \
		       (k % 2 ? "right offset -1,0" : "left offset 1,0") " notitle"
	}
	if (!plot)
		return
	# A fixed share, so that a tiny difference looks tiny.
	margin = most / 100
	printf "set xrange [%.10g:%.10g]\n", least - margin, most + margin
	printf "set xtics %g\n", tic((most - least + 2 * margin) / 4)
	print "set title " quoted(list["case", i])
	print plot
	print "unset key"
}

# The least of 1, 2, 5, 10, 20... that is at least "size".
function tic(size,	step, n)
{
	for (step = 1; step < size; n++)
		step *= n % 3 == 1 ? 2.5 : 2
	return step
}

END {
	across = about["against"]
	if (!(("metric", wanted) in listed && ("metric", across) in listed))
		exit
	split("#D55E00 #0072B2 #009E73 #CC79A7", colors, " ")
	for (c = 1; c <= count["column"]; c++)
		enlist("kernel", substr(list["column", c], 1, index(list["column", c], "/") - 1))
	label = chart[wanted]
	if (sub(/^log /, "", label))
		print "set logscale y"
	down = int((count["case"] + 2) / 3)

	printf "set terminal svg size 960,%d font 'sans,12' noenhanced background 'white'\n",
	       60 + 330 * down
	printf "set multiplot layout %d,3 title %s\n", down,
	       quoted(about["title"] " (" conditions() ")")
	print "set xlabel " quoted(chart[across])
	print "set ylabel " quoted(label)
	print "set border 3; set tics nomirror; set grid; set errorbars 0.5"
	print "set key left top reverse Left samplen 1.5"
	for (c = 1; c <= count["case"]; c++)
		panel(c)
	print "unset multiplot"
}
