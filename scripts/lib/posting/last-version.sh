# SPDX-License-Identifier: GPL-2.0
# What a new version takes from the last: its changelog, the tags in the replies,
# and a range-diff. Call these from $ROOT, with $SCRATCH.
. "${BASH_SOURCE%/*}/../queue/backport.sh"
. "${BASH_SOURCE%/*}/thread.sh"

# changelog NAME: its changelog.txt, whose newest entry must not be past $V.
changelog()
{
	local file text='' newest

	file=$(series_file "$1" changelog.txt)
	[ ! -f "$file" ] || text=$(typed_text "$file")
	newest=$(perl -ne 'print $2 + !!$1, "\n"
		if /^\s*(?:changes\s+(?:in|for|(since))\s+)?(?:v\d+\s*-+>\s*)?v(\d+)\s*(?::|$|\()/i' \
		 <<<"$text" | sort -n | tail -n 1)
	[[ -z $text || -n $newest ]] ||
		die "$file names no version" "Start each entry with a line such as 'v2:'."
	! grep -E '^(---( |$)|diff -|Index: )' <<<"$text" >"$SCRATCH/line" ||
		die "$file: git am would take '$(head -n 1 "$SCRATCH/line")' for the start of a patch" \
		    "Indent that line, or remove it."
	[ "${newest:-1}" -le "$V" ] ||
		die "$file has an entry for v$newest, and this is v$V" "Give V=$newest."
	[ "${newest:-1}" -eq "$V" ] ||
		say "warning: $file has no entry 'v$V:'. Reviewers expect one."
	printf '%s' "$text"
}

# kept_version NAME VERSION: where "make mail" keeps that version as an mbox.
kept_version()
{
	echo "$OUT/mail/$1-v$2.mbox"
}

# named_base MBOX
named_base()
{
	LC_ALL=C sed -nE 's/^base-commit: ([0-9a-f]{40})$/\1/p' "$1" | tail -n 1
}

# newest_patch MBOX: the version, the number of patches and the Message-Id of a
# patch of the highest version there, if it has a patch.
newest_patch()
{
	python3 -I - "$1" <<-'EOT'
	import email.header, mailbox, re, sys
	found = []
	for mail in mailbox.mbox(sys.argv[1]):
	    subject = str(email.header.make_header(email.header.decode_header(mail["Subject"] or "")))
	    tags = re.match(r"\s*\[([^]]*\b(?:PATCH|RFC)[^]]*)\]", subject)
	    if tags and mail["Message-Id"]:
	        version = re.search(r"\bv(\d+)\b", tags[1])
	        count = re.search(r"\d+/(\d+)", tags[1])
	        found.append((int(version[1]) if version else 1, len(found),
	                      int(count[1]) if count else 1, mail["Message-Id"].strip("<> \t\n")))
	if found:
	    version, _, count, name = max(found)
	    print(version, count, name)
	EOT
}

# b4, without the user's settings or the network. It has been seen to ignore
# --offline-mode, so it also gets a proxy that cannot be used.
offline_b4()
{
	# b4 0.12 exits without a word if git has no user.email.
	printf '%s\n' '[user]' 'email = nobody@invalid' '[b4]' 'attestation-policy = off' \
		>"$SCRATCH/b4-config"
	(cd "$SCRATCH" && env no_proxy= NO_PROXY= {http,https}_proxy=none://none \
		XDG_DATA_HOME="$SCRATCH" XDG_CACHE_HOME="$SCRATCH" \
		GIT_CEILING_DIRECTORIES="${SCRATCH%/*}" GIT_CONFIG_GLOBAL="$SCRATCH/b4-config" \
		b4 --offline-mode "$@" </dev/null)
}

# read_replies NAME: set LAST_VERSION, LAST_BASE, and LAST_PATCHES to the patches
# of the thread in $REPLIES, to which b4 has added the tags of the replies.
read_replies()
{
	local mbox=$SCRATCH/replies dir=$SCRATCH/last count id kept

	[ -f "$REPLIES" ] || die "there is no file $REPLIES" "Save the thread as an mbox."
	gzip -cdf -- "$REPLIES" | LC_ALL=C sed -e '1s/^\xEF\xBB\xBF//' -e 's/\r$//' -e '/./,$!d' >"$mbox" ||
		die "cannot read $REPLIES" "Save the thread again."
	[ "$(head -c 5 "$mbox" | tr -d '\0')" = 'From ' ] ||
		die "$REPLIES is not an mbox" "Save the whole thread in one file, in mbox format."
	command -v b4 >/dev/null || SERIES=all "$ROOT/scripts/packages" replies

	! LC_ALL=C grep -am1 -P '^From .*[^\x00-\x7f]' "$mbox" >"$SCRATCH/line" ||
		die "$REPLIES: b4 would take '$(<"$SCRATCH/line")' for the start of a mail" \
		    "Put a '>' before that line."

	# Replies alone are matched to the mails that were prepared here.
	kept=$(kept_version "$1" $((V - 1)))
	if [[ -z $(newest_patch "$mbox") && -f $kept ]]; then
		grep -qFf <(sed -n 's/^Message-Id: //p' "$kept") "$mbox" ||
			die "$REPLIES has no patch, and no reply to ${kept#"$ROOT"/}" \
			    "Save the whole thread, with the patches."
		{ echo; cat "$kept"; } >>"$mbox"
	fi
	read -r LAST_VERSION count id < <(newest_patch "$mbox") ||
		die "$REPLIES has no patch" "Save the whole thread, with the patches."
	[ "$LAST_VERSION" -le "$V" ] ||
		die "$REPLIES holds v$LAST_VERSION, and this is v$V" "Give V=$((LAST_VERSION + 1))."

	mkdir -p "$dir/split"
	offline_b4 am --apply-cover-trailers --use-version "$LAST_VERSION" --mbox-name last \
		   -m "$mbox" -o "$dir" -- "$id" >"$dir/log" 2>&1 ||
		die "b4 cannot read $REPLIES" "$(tail -n 1 "$dir/log")"
	# b4 succeeds on a partial series.
	[[ -f $dir/last.mbx && $(base_git mailsplit -o"$dir/split" "$dir/last.mbx") -eq $count ]] ||
		die "$REPLIES lacks some of the $count patches of v$LAST_VERSION" "Save the whole thread."
	LAST_PATCHES=("$dir"/split/*)
	LAST_BASE=$(named_base "$mbox")
	grep -qaiE '^(Reviewed|Tested|Acked)-by: ' "$dir/last.mbx" ||
		say "note: b4 found no tag in $REPLIES."
}

# load_last_version NAME PATCH...: as read_replies. Without $REPLIES, the last
# version is the one that was prepared here, if any.
load_last_version()
{
	local kept patch

	LAST_PATCHES=()
	if [ -n "${REPLIES:-}" ]; then
		read_replies "$1"
		for patch in "${@:2}"; do
			[ -z "$(former_patch "$patch")" ] || return 0
		done
		die "$REPLIES holds another series than $1" "Name the thread of its last version."
	fi
	[ "$V" -gt 1 ] || return 0
	LAST_VERSION=$((V - 1))
	kept=$(kept_version "$1" "$LAST_VERSION")
	say "note: no tags were collected. REPLIES=file names the saved thread of v$LAST_VERSION."
	[ -f "$kept" ] || return 0
	mkdir "$SCRATCH/last"
	base_git mailsplit -o"$SCRATCH/last" "$kept" >/dev/null
	LAST_PATCHES=("$SCRATCH"/last/*)
	[ ${#LAST_PATCHES[@]} -eq 1 ] || LAST_PATCHES=("${LAST_PATCHES[@]:1}")
	LAST_BASE=$(named_base "$kept")
}

# The lines that a patch adds and removes, each after its file, short of a mail's
# signature and of the lines in MAINTAINERS that a posting adds for its new files.
# The order of the files and their first folder, where quilt and git differ, do not count.
changed_lines()
{
	changes "$1" | LC_ALL=C awk '
	function path(word) { return substr(word, index(word, "/") + 1) }
	/^--- [^ ]*\// {
		old = path($2)
		getline
		new = path($2)
		if (old == "dev/null")
			listed["+F:\t" new]
		next
	}
	$0 != "-- " { file[++count] = old ":" new; line[count] = $0 }
	END {
		for (i = 1; i <= count; i++)
			if (!(line[i] in listed))
				print file[i], line[i]
	}' | LC_ALL=C sort -s -k1,1
}

# former_patch PATCH: the one of the last version with its changes, or else with
# its subject.
former_patch()
{
	local old lines subject found=''

	lines=$(changed_lines "$1")
	subject=$(patch_field "$1" Subject)
	for old in "${LAST_PATCHES[@]}"; do
		[ "$(changed_lines "$old")" != "$lines" ] || { found=$old; break; }
		[ "$(patch_field "$old" Subject)" != "$subject" ] || found=$old
	done
	printf '%s' "$found"
}

# collected_tags PATCH: those that its last version got. A tag vouches for the
# lines that its giver saw, so a patch that has changed gets none.
collected_tags()
{
	local old tags

	old=$(former_patch "$1")
	[ -n "$old" ] || return 0
	tags=$(mail_part "$old" message | grep -aiE '^(Reviewed|Tested|Acked)-by: ' |
	       grep -avxFf <(mail_part "$1" message)) || return 0
	if [ "$(changed_lines "$old")" = "$(changed_lines "$1")" ]; then
		say "Collected for '$(patch_field "$1" Subject)':"
		printf '%s\n' "$tags"
	else
		say "warning: '$(patch_field "$1" Subject)' has changed since v$LAST_VERSION."
		say "  If these still hold, add them to its message; if not, say so in the changelog:"
	fi
	say "  ${tags//$'\n'/$'\n'  }"
}

# without_tags BOTTOM TOP: print those commits without the tags and the author,
# which come and go with SIGNOFF and the replies.
without_tags()
{
	local top=$1 commit

	for commit in $(base_git rev-list --reverse "$1..$2"); do
		top=$(base_git log -1 --format=%B "$commit" | sed -E '/^[A-Za-z-]+-by: /d' |
		      reword "$commit" "$commit" "$top" "$SENDER_NAME" "$SENDER_EMAIL")
	done
	echo "$top"
}

# range_diff BOTTOM TOP: against the last version, which is applied to BOTTOM, or
# else to the commit that it named.
range_diff()
{
	local onto old new

	[ "$V" -gt 1 ] || [ ${#LAST_PATCHES[@]} -gt 0 ] || return 0
	if [ ${#LAST_PATCHES[@]} -eq 0 ]; then
		say "note: there is no range-diff, for v$LAST_VERSION was not prepared here."
		return
	fi
	for onto in "$1" $LAST_BASE; do
		old=$(commit_of "$onto" "${LAST_PATCHES[@]}" 2>/dev/null) || continue
		echo "Range-diff against v$LAST_VERSION:"
		old=$(without_tags "$onto" "$old")
		new=$(without_tags "$1" "$2")
		base_git range-diff --no-color --creation-factor=999 "$onto..$old" "$1..$new"
		return
	done
	say "note: there is no range-diff, for v$LAST_VERSION does not apply to this tree."
}
