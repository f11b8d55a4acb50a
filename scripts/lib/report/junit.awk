# SPDX-License-Identifier: GPL-2.0
# Write a file of cases as a JUnit test suite, named $SUITE.

function xml(text) {
	gsub(/&/, "\\&amp;", text)
	gsub(/</, "\\&lt;", text)
	gsub(/>/, "\\&gt;", text)
	gsub(/"/, "\\&quot;", text)
	return text
}

BEGIN { FS = "\t" }

$1 == "note" { notes[count] = notes[count] xml(substr($0, 6)) "\n"; next }

{
	verdict[++count] = $1
	total[$1]++
	names[count] = "classname=\"" xml($2) "\" name=\"" xml($3) "\""
}

END {
	print "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
	printf "<testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"%d\">\n",
	       xml(ENVIRON["SUITE"]), count, total["fail"], total["error"]
	for (i = 1; i <= count; i++) {
		body = ""
		if (verdict[i] != "pass") {
			tag = verdict[i] == "fail" ? "failure" : "error"
			sub(/\n$/, "", notes[i])
			message = notes[i]
			sub(/^#  RUN  [^\n]*\n/, "", message)
			sub(/\n.*/, "", message)
			body = "<" tag " message=\"" message "\">" notes[i] "</" tag ">"
		}
		print "  <testcase " names[i] ">" body "</testcase>"
	}
	print "</testsuite>"
}
