# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Between patch files and commits of the base's repository. Needs $SCRATCH.

unset GIT_DIFF_OPTS GIT_EXTERNAL_DIFF GIT_CONFIG_COUNT GIT_CONFIG_PARAMETERS

# base_git with the kernel's attributes, which decide the text after each @@.
export_git()
{
	GIT_ATTR_NOSYSTEM=1 base_git \
		-c core.attributesFile="$BASE_DIR/src/.gitattributes" "$@"
}

# patches_below NAME: the patches that the series, or prerequisite, sits on.
patches_below()
{
	local name stack

	stack=$(series_stack "$1")
	for name in $BASE_PREREQUISITES $stack; do
		[ "$name" != "$1" ] || break
		[[ " $BASE_PROVIDES " == *" $name "* ]] || series_patches "$name"
	done
}

# commit_of PATCH...: the base with these files applied.
commit_of()
{
	"$ROOT/scripts/tree" "${@:---base}"
}

# patch_field FILE Author|Email|Date|Subject: decoded, without [PATCH].
patch_field()
{
	base_git mailinfo /dev/null /dev/null <"$1" | sed -n "s/^$2: //p"
}

# patch_text FILE: what a person wrote, which is all but diffstat and diff.
patch_text()
{
	awk '
	{ sub(/\r$/, "") }
	/^(diff -|Index: |--- [^ ])/ { exit }
	cut && /^ [0-9]+ files? changed/ {
		while (line[n] ~ /^ .* \| +([0-9]+|Bin)/)
			n--
		next
	}
	cut && /^ ((create|delete) mode|mode change) [0-7]+ / { next }
	/^---$/ { cut = 1 }
	{ line[++n] = $0 }
	END {
		while (n && line[n] ~ /^(---)?$/)
			n--
		for (i = 1; i <= n; i++)
			print line[i]
	}' <"$1"
}

# patch_notes FILE: the "---" line and the text under it, if there is any.
patch_notes()
{
	patch_text "$1" | sed -n '/^---$/,$p'
}

# patch_headers FILE: the mail headers that a commit has no room for, like Cc.
patch_headers()
{
	patch_text "$1" | awk '
	!NF { body = 1 }
	/^[^ \t]/ { keep = tolower($0) !~ /^(from[ :]|date:|subject:|mime-|content-)/ }
	keep && !body'
}

# with_diff COMMIT: complete the text on standard input to a patch file.
with_diff()
{
	awk '/^---$/ { notes = 1 } { print } END { print notes ? "" : "---" }'
	export_git diff-tree --no-commit-id --patch --stat=72 --summary --binary \
		--no-renames --abbrev=12 --unified=3 --diff-algorithm=myers \
		--indent-heuristic "$1"
}

# format_commit COMMIT NUMBER FOLDER [OPTION...]: write it as a patch; print the path.
format_commit()
{
	export_git format-patch -1 --zero-commit --no-signature --no-numbered \
		--no-renames --start-number="$2" -o "$3" "${@:4}" "$1"
}

# commit_as PATCH TREE PARENT: commit the message on standard input under the
# author and date of a patch file.
commit_as()
{
	GIT_AUTHOR_NAME=$(patch_field "$1" Author) \
	GIT_AUTHOR_EMAIL=$(patch_field "$1" Email) \
	GIT_AUTHOR_DATE=$(patch_field "$1" Date) \
		base_git commit-tree -p "$3" "$2"
}

# commit_with_notes START TOP PATCH...: TOP is START with the patches applied.
# Make those commits again with the notes of each patch in its message.
commit_with_notes()
{
	local commit=$1 top=$2 step
	shift 2

	while [ $# -gt 0 ]; do
		step=$top~$(($# - 1))
		commit=$({
			base_git log -1 --format=format:%B "$step"
			patch_notes "$1"
		} | commit_as "$1" "$step^{tree}" "$commit")
		shift
	done
	echo "$commit"
}
