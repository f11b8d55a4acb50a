#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# bench/tables: the published tables and charts come from the committed CSV files.

setup_file()
{
	"$BATS_TEST_DIRNAME/../../scripts/packages" bench
}

setup()
{
	load project
	REAL=$BATS_TEST_DIRNAME/../..
	mkdir -p "$BATS_TEST_TMPDIR/a project"/{bench/results,docs/figures,scripts}
	cd "$BATS_TEST_TMPDIR/a project" || return
	cp "$REAL/bench/tables" bench
	cp -r "$REAL/scripts/lib" scripts
	echo Toy >README.md
	{
		echo '# chart: rate things'
		rows old/off 100 200 100 200 100 200
		rows new/off 50 50 50 50 50 50
		rows new/on 110 240 130 280 150 320
	} >bench/results/toy.csv
}

# rows KERNEL/VARIANT VALUE...: one for each round.
rows()
{
	local value round=0

	for value in "${@:2}"; do
		echo "toy,a,${1/\//,},$((++round)),tcg,rate,$value"
	done
}

# page MARKER-LINE...
page()
{
	printf '%s\n' Before '<!-- table csv=toy case=a metric=rate' 'rows Kernel' \
	       'row New: of=new/on' "$@" '-->' '| typed |' '<!-- end -->' After >docs/toy.md
}

@test "a table replaces only what stands between its markers" {
	page 'row Old: of=old/off' 'column Rate: metric=rate' 'column Ratio: over=old/off'
	bench/tables
	diff - docs/toy.md <<-'END'
		Before
		<!-- table csv=toy case=a metric=rate
		rows Kernel
		row New: of=new/on
		row Old: of=old/off
		column Rate: metric=rate
		column Ratio: over=old/off
		-->

		| Kernel | Rate | Ratio |
		|---|--:|--:|
		| New | 195 | 1.35 |
		| Old | 150 | |

		From [toy.csv](../bench/results/toy.csv) (emulated; medians of 6 rounds).

		<!-- end -->
		After
	END
}

@test "a cell can be an interval, a percentage or a difference" {
	page 'column A: over=old/off show=interval' 'column B: over=old/off show=percent' \
	     'column C: minus=/off' 'column D: of=old/off'
	mv docs/toy.md README.md
	bench/tables
	grep -xF '| New | 1.10 to 1.60 | +35.0% | +145 | 150 |' README.md
	grep -F '(bench/results/toy.csv)' README.md
}

@test "five rounds give no interval" {
	page 'column A: show=interval'
	sed -i /,6,tcg/d bench/results/toy.csv
	refused 'nothing was measured' bench/tables
}

@test "--check fails for a changed figure, and writes nothing" {
	page 'column Rate: metric=rate'
	bench/tables
	bench/tables --check
	sed -i 's/,240$/,250/' bench/results/toy.csv
	before=$(snapshot .)
	refused 'docs/toy.md is stale' bench/tables --check
	[ "$(snapshot .)" = "$before" ]
}

@test "a chart is drawn in plain words, and goes stale with its CSV" {
	echo '![Toy](docs/figures/toy.svg)' >README.md
	bench/tables
	grep -F 'new, flag on' docs/figures/toy.svg
	bench/tables --check
	sed -i 's/,240$/,250/' bench/results/toy.csv
	refused 'toy.svg is stale' bench/tables --check
}

@test "a chart of one metric against another names the rings" {
	{
		printf '%s\n' '# chart: rate things' '# against: gain'
		{ rows 7.3/ring48 1; rows all/auto 2; } | sed 'p; s/,rate,/,gain,/'
	} >bench/results/toy.csv
	echo '![Toy](docs/figures/toy.svg)' >README.md
	bench/tables
	for text in 48 auto-limit 'Linux 7.3' 'all series'; do
		grep -F ">$text<" docs/figures/toy.svg
	done
}

@test "a faulty marker is refused, and its page is left alone" {
	while IFS='|' read -r line error; do
		page 'column Rate: metric=rate' "$line"
		before=$(snapshot .)
		refused "$error" bench/tables
		[ "$(snapshot .)" = "$before" ]
	done <<-'END'
		column X: ovre=old/off|unknown setting
		column X: metric=none|nothing was measured for 'X
		row X: of=none/on|nothing was measured for 'X
		column X: csv=none|needs bench/results/none.csv
		colum X: metric=rate|malformed
	END
}

@test "a table with no end does not swallow the text after it" {
	page 'column Rate: metric=rate'
	whole=$(<docs/toy.md)
	sed -i '/<!-- end/d' docs/toy.md
	refused 'has no end' bench/tables
	echo "$whole" >>docs/toy.md
	refused 'has no end' bench/tables
}

@test "the project's own tables and charts are up to date" {
	"$REAL/bench/tables" --check
}
