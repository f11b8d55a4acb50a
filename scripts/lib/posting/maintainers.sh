# add_patterns ENTRY FILE... <MAINTAINERS: give the entry an F: line for each file
# that it does not name, in order, or fail if there is no such entry. A folder above
# the file's own does not count, for get_maintainer.pl then also asks git's history
# whom to copy. X:, N: and K: lines follow the F: lines.
add_patterns()
{
	perl -e 'my ($name, @files) = @ARGV;
	my ($before, $entry, $after) = join("", <STDIN>) =~ /(.*?^\Q$name\E\n)((?:[^\n]+\n)*)(.*)/ms or exit 1;
	my @named = map { quotemeta =~ s,\\\*,[^/]*,gr =~ s,\\\?,[^/],gr =~ s,/$,/[^/]*,r }
		    $entry =~ /^F:\s*(.*)/mg;
	my @lines = split /^/, $entry;
	for my $file (@files) {
		next if grep { $file =~ /^$_$/ } @named;
		my ($new, $i) = ("F:\t$file\n", 0);
		$i++ until $i == @lines || $lines[$i] =~ /^[XNK]:/ || $lines[$i] =~ /^F:/ && $lines[$i] gt $new;
		splice @lines, $i, 0, $new;
	}
	print $before, @lines, $after' -- "$@"
}

# with_files_listed NAME BOTTOM COMMIT: print a commit with the tree of COMMIT, in
# which the series' entry names each program and page that is new since BOTTOM.
with_files_listed()
{
	local entry=${VALUES[$1/entry]} files

	[ -n "$entry" ] || { echo "$3"; return; }
	lines files base_git -c core.quotePath=false diff-tree -r --name-only --diff-filter=A \
		"$2" "$3" -- '*.c' '*.rst'
	base_git cat-file blob "$3:MAINTAINERS" | add_patterns "$entry" "${files[@]}" >"$SCRATCH/maintainers" ||
		die "the tree's MAINTAINERS has no entry '$entry'" \
		    "Correct 'entry' in ${FOLDER[$1]}/manifest: it is the first line of one."
	commit_file "$3" MAINTAINERS "$SCRATCH/maintainers"
}
