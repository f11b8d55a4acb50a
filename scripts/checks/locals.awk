# SPDX-License-Identifier: GPL-2.0
# Name each local that is declared on a longer line than the one before it.
# Relies on kernel style: a function's braces are in the first column.

function is_declaration(line)
{
	if (line ~ /^(return|goto|else|do|case|sizeof)[ (;]/)
		return 0
	return line ~ /^[A-Za-z_][A-Za-z0-9_]*( +| +\*+|( +\*?[A-Za-z_][A-Za-z0-9_]*)* +\(\*)[A-Za-z_]/ ||
	       line ~ /^(DECLARE_[A-Z_]+|DEFINE_[A-Z_]+|LIST_HEAD)\(/
}

FNR == 1 { in_function = 0 }
# The harness declares a struct with a function's braces.
/^\{/ { in_function = above !~ /^FIXTURE(_VARIANT)?\(/ }
/^\}/ { in_function = 0 }
{ above = $0 }
!in_function { next }

{
	line = $0
	sub(/^[ \t]+/, "", line)
	sub(/[ \t]*\/\*.*\*\/$/, "", line)
}
line ~ /^(\/\*|\* |\*\/|\*$|\/\/|#)/ || line == "" && $0 != "" { next }

# The rest of a declaration that takes several lines
unfinished {
	unfinished = line !~ /;$/ || match($0, /[^\t]/) > indent && braces
	next
}

declaring && is_declaration(line) {
	indent = match($0, /[^\t]/)
	braces = line ~ /\{$/
	unfinished = line !~ /;$/
	# One that is wrapped counts as long, whatever its first line.
	if (last && !unfinished && length(line) > last)
		print FILENAME ":" FNR ": declare the longest line first: " line
	last = unfinished ? 0 : length(line)
	next
}

{
	declaring = line ~ /\{$/
	last = 0
}
