# SPDX-License-Identifier: GPL-2.0
# A series as a thread of mails. Call these from $ROOT, with $SCRATCH.
. "${BASH_SOURCE%/*}/commits.sh"
. "${BASH_SOURCE%/*}/series.sh"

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

# cover_text NAME: its cover letter, checked, without BOM or CR.
cover_text()
{
	local file text

	file=$(series_file "$1" cover-letter.txt)
	[ -f "$ROOT/$file" ] || die "$file is missing" "Restore it."
	iconv -f UTF-8 -t UTF-8 "$ROOT/$file" >/dev/null 2>&1 ||
		die "$file is not UTF-8" "Save it as UTF-8."
	text=$(sed -e '1s/^\xEF\xBB\xBF//' -e 's/\r$//' "$ROOT/$file" | git stripspace)
	[[ $text == *$'\n'* && ${text#*$'\n'} == $'\n'?* ]] ||
		die "$file is not a cover letter" \
		    "Write a subject line, a blank line and the body."
	printf '%s\n' "$text"
}

# What the series applies to. A base's own fixes are not part of that.
base_lines()
{
	local name patch

	# A packaged kernel has no commit id.
	base_field "$(target_tree "$1")" commit | sed 's/^/base-commit: /'
	for name in $(series_stack "$1" | sed '$d'); do
		for patch in $(series_patches "$name"); do
			mail_part "$patch" diff | base_git patch-id --stable |
				sed 's/ .*//; s/^/prerequisite-patch-id: /'
		done
	done
}

backport_preface()
{
	fmt -w 72 <<-EOT
		[ This is the backport to Debian's $(base_field "$BASE" package)
		$(base_field "$BASE" version). A patch that differs from its original
		starts with a note. The rest of this letter is the original's, and
		its tests are those of the original. ]

	EOT
}

# mail_file COMMIT NUMBER [HEADERS [BODY-FILE]]: write one mail of the thread. Part
# of write_thread, whose folder, thread, prefix and count it uses.
mail_file()
{
	local file encoding=8bit name number body=${4:-$SCRATCH/body}

	printf -v number '%0*d/%d' ${#count} "$2" "$count"
	file=$(format_commit "$1" "$2" "$SCRATCH/mails" "${3:-}" --subject-prefix="$prefix $number")
	[ -n "${4:-}" ] || sed '1,/^$/d' "$file" >"$body"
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
		[ "$2" -eq 0 ] ||
			printf '%s: <%s>\n' In-Reply-To "$thread-0-$SENDER_EMAIL" \
					    References "$thread-0-$SENDER_EMAIL"
		echo "MIME-Version: 1.0"
		echo "Content-Type: text/plain; charset=UTF-8"
		echo "Content-Transfer-Encoding: $encoding"
	} | sed -zE 's/\n[ \t]+/ /g' >"$folder/$name"
	{ echo; cat "$body"; echo; } >>"$folder/$name"
}

# write_thread NAME FOLDER [TRAILER]: the cover letter and the patches, each
# ending its message with the trailer. A backport's first series brings along
# what the old kernel lacks.
write_thread()
{
	local folder=$2 patches cover start=base top commit thread prefix count i

	cover=$(cover_text "$1")
	if [ -n "$BASE_ORIGIN" ] && [ "$1" = "$MAIN_SERIES" ]; then
		lines patches stack_patches "$1"
	else
		lines patches series_patches "$1"
		start=$(commit_after patches_below "$1")
	fi
	count=${#patches[@]}
	top=$(commit_of "$start" "${patches[@]}")
	prefix="PATCH $(target_tree "$1")"
	[ "$RFC" = 0 ] || prefix="RFC $prefix"
	[ "$V" = 1 ] || prefix+=" v$V"
	thread=$(date -u +%Y%m%d%H%M%S).$RANDOM$RANDOM-$1-v$V
	if [ -n "${SOURCE_DATE_EPOCH:-}" ]; then
		local -x GIT_AUTHOR_DATE="@$SOURCE_DATE_EPOCH +0000"
		thread=$SOURCE_DATE_EPOCH.$(digest <<<"$top $cover")-$1-v$V
	fi
	if [ -z "${SENDER_EMAIL:-}" ]; then
		local SENDER_NAME SENDER_EMAIL
		SENDER_NAME=$(patch_field "${patches[0]}" Author)
		SENDER_EMAIL=$(patch_field "${patches[0]}" Email)
	fi
	mkdir -p "$folder"

	commit=$(GIT_AUTHOR_NAME=$SENDER_NAME GIT_AUTHOR_EMAIL=$SENDER_EMAIL \
		 base_git commit-tree -p "$start" "$top^{tree}" <<<"${cover%%$'\n'*}")
	{
		[ -z "$BASE_ORIGIN" ] || backport_preface
		printf '%s\n\n' "${cover#*$'\n\n'}"
		base_git shortlog -w72,2,4 "$start..$top"
		base_git diff-tree -r --stat=72 --summary --no-renames "$start" "$top"
		printf '\n\n'
		base_lines "$1"
	} >"$SCRATCH/cover"
	mail_file "$commit" 0 '' "$SCRATCH/cover"

	for i in "${!patches[@]}"; do
		commit=$top~$((count - 1 - i))
		commit=$(TRAILER=${3:-} commit_as "${patches[i]}" "$commit" "$commit^")
		mail_file "$commit" $((i + 1)) "$(patch_headers "${patches[i]}" 'to|cc')"
	done
}
