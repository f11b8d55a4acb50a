# SPDX-License-Identifier: GPL-2.0
# Judge the output of test programs: print each failure and a line for each program,
# add the cases to the file $CASES if that is set, and write the two totals to
# descriptor 4. run.sh has the format of that file.
#
# in-guest/tests puts "# program NAME" before a program's TAP, and "# exit STATUS after
# SECONDS" behind it. A skip is a failure. The kernel's tun test marks the cases that it
# expects to fail as XFAIL, and those pass.
#
# A kselftest explains a failure before its verdict. With $NOTES_FOLLOW, the lines after
# a verdict explain it. With $CASE_GROUP, the cases go under that, not under the program.

function add(verdict, title,   group) {
	sub(/^(not )?ok +([0-9]+( +|$))?(- +)?/, "", title)
	gsub(/\t/, " ", title)
	if (match(title, /(^| )# *(SKIP|skip|XFAIL)/)) {
		notes = notes substr(title, RSTART) "\n"
		title = RSTART > 1 ? substr(title, 1, RSTART - 1) : substr(title, 3)
	}
	group = name
	if (ENVIRON["CASE_GROUP"] != "") {
		group = ENVIRON["CASE_GROUP"]
		title = name " " title
	}
	cases[++count] = verdict "\t" group "\t" title
	if (verdict == "fail") {
		why[count] = notes
		failed++
	} else {
		passed++
	}
	notes = ""
}

function fail(line) {
	print notes line
	add("fail", line)
}

BEGIN { follow = ENVIRON["NOTES_FOLLOW"]; name = "guest" }
/^# program / { name = $3; start = passed + failed; notes = ""; next }
/^# starting again/ { passed = 0; forgotten = count; next }
/^not ok / || /^ok .*# *(SKIP|skip)/ { fail($0); next }
/^ok / {
	add("pass", $0)
	if (passed % 100 == 0)
		print name ": " passed + failed - start " tests so far"
	next
}
/^# exit / {
	ran = passed + failed - start
	if (!ran || ($3 && failed == failed_before))
		fail("not ok " name " exited with " $3 " after " ran " tests")
	print name ": " ran " tests in " $5 " s"
	failed_before = failed
	name = "guest"
	notes = ""
	next
}
/^#  RUN  / { notes = "" }
/^# (lockdep|running Linux)/ { print; next }
follow && /^#/ {
	print
	if (count in why)
		why[count] = why[count] $0 "\n"
	next
}
NF && !/^(TAP version [0-9]+|1\.\.[0-9]+)$/ { notes = notes $0 "\n" }

END {
	for (i = 1; i <= count && ENVIRON["CASES"] != ""; i++) {
		if (i <= forgotten && !(i in why))
			continue
		print cases[i] >>ENVIRON["CASES"]
		lines = split(why[i], note, "\n")
		for (j = 1; j < lines; j++)
			print "note\t" note[j] >>ENVIRON["CASES"]
	}
	print passed + 0, failed + 0 >"/dev/fd/4"
}
