# SPDX-License-Identifier: GPL-2.0
# Between patch files and commits of the base's repository. Needs $SCRATCH.
. "${BASH_SOURCE%/*}/patch-file.sh"

fetch_base()
{
	"$ROOT/scripts/packages" source
	[ -e "$BASE_DIR/ready" ] || SERIES=all "$ROOT/scripts/fetch"
	need_space 20
}

# git am needs a work tree. The sandbox is one with no file checked out.
sandbox_git()
{
	plain_git -C "$SCRATCH/sandbox" -c core.sparseCheckout=true \
		  -c maintenance.auto=false "$@"
}

# base_sandbox COMMIT: one at that commit, which writes to the base's objects.
base_sandbox()
{
	[ -e "$SCRATCH/sandbox/.git/rebase-apply" ] ||
		[ "$(sandbox_git rev-parse HEAD 2>/dev/null)" != "$1" ] ||
		[ ! "$SCRATCH/sandbox/.git/objects" -ef "$BASE_DIR/git/objects" ] || return 0
	rm -rf "$SCRATCH/sandbox"
	plain_git init --quiet --template= "$SCRATCH/sandbox"
	install -D /dev/null "$SCRATCH/sandbox/.git/info/sparse-checkout"
	rm -r "$SCRATCH/sandbox/.git/objects"
	ln -s "$BASE_DIR"/git/{objects,shallow} "$SCRATCH/sandbox/.git"
	sandbox_git checkout --quiet --detach "$1"
}

AM=(am --quiet --whitespace=nowarn --quoted-cr=strip)

# commit_of COMMIT PATCH...: print that commit with the files applied.
commit_of()
{
	local commit patch memo why next="After a change below it, run 'make refresh SERIES=all'."

	[ -z "$BASE_HOME" ] || next="Run 'make backport BASE=$BASE'."
	commit=$(base_git rev-parse "$1") || exit
	mkdir -p "$BASE_DIR/am"
	for patch in "${@:2}"; do
		memo=$BASE_DIR/am/$({ echo "$commit" "${BASE_OMIT[@]}"; cat -- "$patch"; } | digest)
		if [ ! -s "$memo" ]; then
			base_sandbox "$commit" || exit
			need_mail "$patch"
			why=$(mail_part "$patch" mail | sandbox_git "${AM[@]}" "${BASE_OMIT[@]}" 2>&1) || {
				need_sound_diff "$patch"
				die "$patch does not apply to $BASE_TITLE" \
				    "$(sed -n '1 { s/^error: //; p }' <<<"$why")" "$next"
			}
			sandbox_git rev-parse HEAD >"$SCRATCH/commit" || exit
			mv "$SCRATCH/commit" "$memo"
		fi
		commit=$(<"$memo")
	done
	echo "$commit"
}

# commit_after COMMAND...: the base with the files that the command lists.
commit_after()
{
	local files

	lines files "$@"
	commit_of base "${files[@]}"
}

# commit_file PARENT PATH FILE: print a commit in which PATH holds FILE.
commit_file()
{
	local -x GIT_INDEX_FILE=$SCRATCH/index

	base_git read-tree "$1"
	stage "$2" <"$3"
	own_commit -p "$1" -m "Replace $2" "$(base_git write-tree)"
}

# stage PATH [MODE]: put standard input into the index.
stage()
{
	base_git update-index --add --cacheinfo \
		"${2:-100644},$(base_git hash-object -w --stdin),$1"
}

# commit_as PATCH COMMIT PARENT [NOTES [FIRST-PARAGRAPH]]: print a commit with the
# tree of COMMIT, and the author, message and notes of the patch. git reads what
# is not UTF-8 as Latin-1.
commit_as()
{
	{
		printf '%s\n\n%s\n\n' "$(patch_field "$1" Subject)" "${5:-}"
		mail_part "$1" message
		printf '%s\n' "${4:-$(patch_notes "$1")}"
	} | base_git stripspace | GIT_AUTHOR_NAME=$(patch_field "$1" Author) \
		GIT_AUTHOR_EMAIL=$(patch_field "$1" Email) \
		GIT_AUTHOR_DATE=$(patch_field "$1" Date) \
		base_git commit-tree -p "$3" "$2^{tree}" 2>"$SCRATCH/said" ||
		die "git cannot commit $1" "$(<"$SCRATCH/said")"
}

# commit_with_notes START PATCH...: as commit_of, with the notes in the messages.
commit_with_notes()
{
	local commit=$1 step=$1 patch

	for patch in "${@:2}"; do
		step=$(commit_of "$step" "$patch") || exit
		commit=$(commit_as "$patch" "$step" "$commit") || exit
	done
	echo "$commit"
}

# merged_tree BASE OURS THEIRS FILE...: print OURS with what has changed in those files
# from BASE to THEIRS, but for what conflicts.
merged_tree()
{
	local -x GIT_INDEX_FILE=$SCRATCH/index
	local file mode

	base_git read-tree "$2"
	for file in "${@:4}"; do
		{ base_git cat-file blob "$1:$file" >"$SCRATCH/then" &&
			base_git cat-file blob "$2:$file" >"$SCRATCH/own" &&
			base_git cat-file blob "$3:$file" >"$SCRATCH/now"; } 2>/dev/null || continue
		base_git merge-file --ours "$SCRATCH"/{own,then,now}
		mode=$(base_git ls-files --stage -- "$file")
		stage "$file" "${mode%% *}" <"$SCRATCH/own"
	done
	base_git write-tree
}

# format_commit COMMIT NUMBER FOLDER [HEADERS [OPTION...]]: write it as a patch,
# and print the path. The kernel's attributes decide the text after each @@.
format_commit()
{
	base_git -c core.attributesFile="$BASE_DIR/src/.gitattributes" format-patch -1 \
		--zero-commit --no-signature --no-numbered --no-renames --abbrev=12 \
		--start-number="$2" -o "$3" ${4:+"--add-header=$4"} "${@:5}" "$1"
}
