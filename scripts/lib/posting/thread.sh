# SPDX-License-Identifier: GPL-2.0
# A series as a thread of mails. Call these from $ROOT, with $SCRATCH.
. "${BASH_SOURCE%/*}/../queue/commits.sh"
. "${BASH_SOURCE%/*}/selection.sh"

# target_tree NAME
target_tree()
{
	if [ -n "$BASE_ORIGIN" ]; then echo "$BASE.y"; else value "$1" tree; fi
}

check_version()
{
	V=${V:-1}
	V=${V#v}
	RFC=${RFC:-0}
	[[ $V =~ ^[1-9][0-9]{0,3}$ ]] ||
		die "V='$V' is not a version" "Give a number, as in V=2."
	choose RFC 0 1
}

# Set SENDER_NAME and SENDER_EMAIL from the user's git, or fail.
load_sender()
{
	local ident

	ident=$(git -C "$ROOT" -c user.useConfigOnly=true var GIT_COMMITTER_IDENT \
		2>/dev/null) || return 1
	SENDER_NAME=${ident% <*}
	ident=${ident##*<}
	SENDER_EMAIL=${ident%>*}
}

# typed_text FILE: without BOM or CR.
typed_text()
{
	if LC_ALL=C read -rd '' <"$ROOT/$1" || ! iconv -f UTF-8 -t UTF-8 "$ROOT/$1" >/dev/null 2>&1; then
		die "$1 is not UTF-8" "Save it as UTF-8."
	fi
	sed -e '1s/^\xEF\xBB\xBF//' -e 's/\r$//' "$ROOT/$1" | tr '\r' '\n' | git stripspace
}

# cover_text NAME COUNT: its cover letter, checked. One patch needs none.
cover_text()
{
	local file text

	file=$(series_file "$1" cover-letter.txt)
	[ -f "$ROOT/$file" ] || [ "$2" -gt 1 ] || return 0
	[ -f "$ROOT/$file" ] ||
		die "$file is missing" "Write a subject line, a blank line and the body."
	text=$(typed_text "$file")
	[[ $text == *$'\n'* && ${text#*$'\n'} == $'\n'?* ]] ||
		die "$file is not a cover letter" \
		    "Write a subject line, a blank line and the body."
	printf '%s\n' "$text"
}

# base_lines NAME LISTER: what the series was seen to apply to. The function
# LISTER prints the patches of a series that it needs.
base_lines()
{
	local commit='' name list patch

	# A packaged kernel has no commit id. scripts/overlay holds the main series,
	# and no other, to the pinned one.
	if [ "$1" = "$MAIN_SERIES" ]; then
		commit=$(base_field "$(target_tree "$1")" commit)
	elif [ -z "$BASE_PREREQUISITES$BASE_ORIGIN" ]; then
		commit=$(base_field "$BASE" commit)
	fi
	[ -z "$commit" ] || echo "base-commit: $commit"
	for name in $(needed_series "$1"); do
		lines list "$2" "$name"
		for patch in "${list[@]}"; do
			mail_part "$patch" diff | base_git patch-id --stable |
				sed 's/ .*//; s/^/prerequisite-patch-id: /'
		done
	done
}

# message_of COMMIT. A copy's note is for the readers of a backport only.
message_of()
{
	base_git log -1 --format=%B "$1" | if [ -n "$BASE_ORIGIN" ]; then
		cat
	else
		LC_ALL=C awk -v note="[ Linux $BASE: " '
		NR == 3 && index($0, note) == 1 { skip = 1 }
		!skip { print }
		!NF { skip = 0 }'
	fi
}

# reword COMMIT TREE PARENT [NAME EMAIL] <MESSAGE: print a commit with its date, and
# by default its author. TREE is a commit too.
reword()
{
	local who

	mapfile -t who < <(base_git log -1 --format=%an%n%ae%n%aD "$1")
	base_git stripspace | GIT_AUTHOR_NAME=${4:-${who[0]}} GIT_AUTHOR_EMAIL=${5:-${who[1]}} \
		GIT_AUTHOR_DATE=${who[2]} base_git commit-tree -p "$3" "$2^{tree}" 2>"$SCRATCH/said" ||
		die "git cannot commit '$(base_git log -1 --format=%s "$1")'" "$(<"$SCRATCH/said")"
}

# paragraphs TEXT...: those that are not empty.
paragraphs()
{
	local text gap=

	for text; do
		[ -n "$text" ] || continue
		printf '%s%s\n' "$gap" "$text"
		gap=$'\n'
	done
}

# noted_message COMMIT PATCH [TEXT...]: with the texts and the notes of the patch
# under a "---" line.
noted_message()
{
	local notes

	notes=$(paragraphs "${@:3}" "$(patch_notes "$2" | LC_ALL=C sed 1d)")
	printf '%s\n' "$(message_of "$1")" ${notes:+--- "$notes"}
}

# stored_diff PATCH: the end of its mail, without the files that the base omits.
stored_diff()
{
	mail_part "$1" diff | LC_ALL=C awk -v omit=" ${BASE_OMIT[*]} " '
	!started && /^(diff -|Index: |--- [^ ])/ { started = keep = 1 }
	/^diff --git / { keep = !index(omit, " --exclude=" substr($3, 3) " ") }
	keep' >"$SCRATCH/diff"
	echo ---
	base_git apply --stat --summary "$SCRATCH/diff"
	echo
	cat "$SCRATCH/diff"
}

# mail_file COMMIT NUMBER HEADERS [BODY-FILE]: write one mail of the thread. Part
# of write_thread, whose folder, thread, prefix, count, first and patch it uses.
mail_file()
{
	local file encoding=8bit name number='' body=${4:-$SCRATCH/body}

	[ "$count" -eq 1 ] || printf -v number ' %0*d/%d' ${#count} "$2" "$count"
	file=$(format_commit "$1" "$2" "$SCRATCH/mails" "$3" --always --subject-prefix="$prefix$number")
	[ -n "${4:-}" ] || sed '1,/^$/d' "$file" >"$body"
	[[ -n ${4:-} || -z ${THREAD_STORED:-} ]] || stored_diff "$patch" >>"$body"
	[[ $2 -ne $first || -z $THREAD_BASE ]] || printf '\n%s\n' "$THREAD_BASE" >>"$body"
	# b4 takes any line that starts with "From " for the next mail.
	if grep -q '^>*From ' "$body"; then
		encoding=quoted-printable
		perl -MMIME::QuotedPrint -0777 -i -pe \
			'$_ = encode_qp($_); s/^(>*F)(?=rom )/$1=\n/mg' "$body"
	fi
	name=${file##*/}
	[ "$2" -gt 0 ] || name=0000-cover-letter.patch
	[ "$V" = 1 ] || name=v$V-$name
	# Each header on one line: b4 0.12 crashes on a folded From.
	{
		sed -E '/^$/Q; /^(MIME-Version|Content-[A-Za-z-]*): /d' "$file"
		echo "Message-Id: <$thread-$2-$SENDER_EMAIL>"
		[ "$2" -eq "$first" ] ||
			printf '%s: <%s>\n' In-Reply-To "$thread-0-$SENDER_EMAIL" \
					    References "$thread-0-$SENDER_EMAIL"
		echo "MIME-Version: 1.0"
		echo "Content-Type: text/plain; charset=UTF-8"
		echo "Content-Transfer-Encoding: $encoding"
	} | sed -zE 's/\n[ \t]+/ /g' >"$folder/$name"
	{ printf '%s' "${THREAD_HEADERS:+$THREAD_HEADERS$'\n'}"; echo; cat "$body"; echo; } >>"$folder/$name"
}

# write_thread NAME FOLDER TOP PATCH...: a mail for each of the commits that end
# in TOP, with the notes of its patch file. The caller sets:
#
#   THREAD_LETTER    the cover letter. A single patch has its body under "---"
#   THREAD_CHANGES   what goes under the letter's "---"
#   THREAD_BASE      the lines that end the first mail
#   THREAD_HEADERS   To and Cc for every mail; if empty, each patch has its own
#   THREAD_STORED    if set, the commits are empty, and the diffs are the files' own
write_thread()
{
	local name=$1 folder=$2 top=$3 start thread prefix count first=0 commit i=0
	local body='' under=() patch headers=''
	shift 3

	count=$#
	start=$(base_git rev-parse "$top~$count")
	[ -z "$THREAD_LETTER" ] || body=${THREAD_LETTER#*$'\n\n'}
	prefix="PATCH $(target_tree "$name")"
	[ "$RFC" = 0 ] || prefix="RFC $prefix"
	[ "$V" = 1 ] || prefix+=" v$V"
	thread=$(date -u +%Y%m%d%H%M%S).$RANDOM$RANDOM-$name-v$V
	if [ -n "${SOURCE_DATE_EPOCH:-}" ]; then
		local -x GIT_AUTHOR_DATE="@$SOURCE_DATE_EPOCH +0000"
		thread=$SOURCE_DATE_EPOCH.$(digest <<<"$top $THREAD_LETTER")-$name-v$V
	fi
	if [ -z "${SENDER_EMAIL:-}" ]; then
		local SENDER_NAME SENDER_EMAIL
		SENDER_NAME=$(patch_field "$1" Author)
		SENDER_EMAIL=$(patch_field "$1" Email)
	fi
	mkdir -p "$folder"

	if [ "$count" -eq 1 ]; then
		first=1
		under=("$body" "$THREAD_CHANGES")
	else
		commit=$(GIT_AUTHOR_NAME=$SENDER_NAME GIT_AUTHOR_EMAIL=$SENDER_EMAIL \
			 base_git commit-tree -p "$start" "$top^{tree}" <<<"${THREAD_LETTER%%$'\n'*}")
		{
			printf '%s\n\n' "$body" ${THREAD_CHANGES:+$'---\n'"$THREAD_CHANGES"}
			base_git shortlog -w72,2,4 "$start..$top"
			base_git diff-tree -r --stat=72 --summary --no-renames "$start" "$top"
		} >"$SCRATCH/cover"
		mail_file "$commit" 0 '' "$SCRATCH/cover"
	fi
	for patch; do
		commit=$top~$((count - ++i))
		commit=$(noted_message "$commit" "$patch" "${under[@]}" |
			 reword "$commit" "$commit" "$commit^")
		[ -n "$THREAD_HEADERS" ] || headers=$(patch_headers "$patch" 'to|cc')
		mail_file "$commit" "$i" "$headers"
	done
}
