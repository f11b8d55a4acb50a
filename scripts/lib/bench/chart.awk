# SPDX-License-Identifier: GPL-2.0
# After bench-stats.awk: print a gnuplot script for the metric "wanted", with a
# group of bars for each case. Print nothing if it was not measured.

END {
	if (!(("metric", wanted) in listed))
		exit
	label = chart[wanted]
	logarithmic = sub(/^log /, "", label)
	split("#999999 #E69F00 #D55E00 #56B4E9 #0072B2 #CC79A7 #009E73 #000000 #F0E442",
	      colors, " ")

	for (j = 1; j <= count["column"]; j++)
		for (i = 1; i <= count["case"]; i++)
			if (figures(wanted, list["case", i], list["column", j]))
				enlist("bar", list["column", j])
	for (i = 1; i <= count["case"]; i++)
		for (j = 1; j <= count["bar"]; j++)
			if (figures(wanted, list["case", i], list["bar", j]))
				enlist("group", list["case", i])
	thick = 0.8 / count["bar"]

	for (j = 1; j <= count["bar"]; j++) {
		print "$bar" j " << END"
		for (i = 1; i <= count["group"]; i++) {
			if (!figures(wanted, list["group", i], list["bar", j]))
				continue
			print i - 0.4 + (j - 0.5) * thick, MEDIAN, LOW, HIGH
			if (LOW > 0 && (!least || LOW < least))
				least = LOW
			if (HIGH > most)
				most = HIGH
			if (LOW < 0)
				negative = 1
		}
		print "END"
	}
	if (!least)
		logarithmic = 0
	left = logarithmic ? least / 2 : 0

	printf "set terminal svg size 860,%d font 'sans,13' noenhanced background 'white'\n",
	       190 + count["group"] * (14 + 12 * count["bar"])
	print "set title " quoted(about["title"] " (" conditions() ")")
	print "set xlabel " quoted(label (count["round"] > 1 ? "; median and interval" : ""))
	if (logarithmic)
		print "set logscale x"
	print "set xrange [" (negative ? "*" : left) ":" (most ? "*" : 1) "]"
	print "set yrange [" count["group"] + 0.5 ":0.5]"
	for (i = 1; i <= count["group"]; i++)
		tics = tics (i > 1 ? ", " : "") quoted(list["group", i]) " " i
	print "set ytics scale 0 (" tics ")"
	print "set border 3; set xtics nomirror; set grid x; set errorbars 0.5"
	print "set key outside right top reverse Left samplen 1.5"
	print "set style fill solid noborder"
	for (j = 1; j <= count["bar"]; j++) {
		printf "%s $bar%d using 2:1:(%g):2:($1-%g):($1+%g) with boxxyerror",
		       (j > 1 ? "," : "plot"), j, left, thick * 0.45, thick * 0.45
		printf " lc rgb '%s' title %s", colors[(j - 1) % 9 + 1],
		       quoted(list["bar", j])
		if (count["round"] > 1)
			printf ", $bar%d using 2:1:3:4 with xerrorbars pt -1 lc rgb '#333333' notitle", j
	}
	print ""
}
