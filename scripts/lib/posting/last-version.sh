# SPDX-License-Identifier: GPL-2.0
# What a new version takes from the last: the tags in the replies, and a range-diff.
# LAST is a folder with its "mbox", its "version" and its "patches". Call these from
# $ROOT, with $SCRATCH.
. "${BASH_SOURCE%/*}/kept.sh"
. "${BASH_SOURCE%/*}/thread.sh"

# split_patches MBOX FOLDER: all its mails but the letter.
split_patches()
{
	mkdir -p "$2"
	base_git mailsplit -o"$2" "$1" >/dev/null
	! grep -qaE '^Subject: \[[^]]* 0+/' "$2/0001" || rm "$2/0001"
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

# read_replies NAME LAST: the newest version in $REPLIES, to which b4 has added the
# tags of the replies.
read_replies()
{
	local mbox=$2/mbox kept line version=1

	[ -f "$REPLIES" ] || die "there is no file $REPLIES" "Save the thread as an mbox."
	gzip -cdf -- "$REPLIES" | LC_ALL=C sed -e '1s/^\xEF\xBB\xBF//' -e 's/\r$//' -e '/./,$!d' >"$mbox" ||
		die "cannot read $REPLIES" "Save the thread again."
	[ "$(head -c 5 "$mbox" | tr -d '\0')" = 'From ' ] ||
		die "$REPLIES is not an mbox" "Save the whole thread in one file, in mbox format."
	! line=$(LC_ALL=C grep -am1 -P '^From .*[^\x00-\x7f]' "$mbox") ||
		die "$REPLIES: b4 would take '$line' for the start of a mail" "Put a '>' before that line."
	command -v b4 >/dev/null || SERIES=all "$ROOT/scripts/packages" replies

	# Replies alone are joined by the mails that they answer, if those were prepared here.
	kept_copies "$1" $((V - 1)) | while IFS= read -r kept; do
		line=$(sed -n 's/^Message-Id: //p' "$kept")
		! grep -qF "$line" "$mbox" || grep -qiF "$(grep '^Message-Id: ' "$kept")" "$mbox" ||
			{ echo; cat "$kept"; } >>"$mbox"
	done
	offline_b4 am --apply-cover-trailers --no-partial-reroll --mbox-name last -m "$mbox" -o "$2" \
		>"$2/log" 2>&1 || die "b4 cannot read $REPLIES" "$(tail -n 1 "$2/log")"
	[ -s "$2/last.mbx" ] ||
		die "$REPLIES has no patch, and no reply to one that was prepared here" \
		    "Save the whole thread, with the patches."
	split_patches "$2/last.mbx" "$2/patches"
	line=$(base_git mailinfo -k /dev/null /dev/null <"$2/last.mbx" | sed -n 's/^Subject: \([^]]*\).*/\1/p')
	[[ ! $line =~ [[\ ]v([0-9]+) ]] || version=${BASH_REMATCH[1]}
	echo "$version" >"$2/version"
	# b4 succeeds on a partial series.
	[[ $line != */* || $(stems "$2/patches" '' | wc -l) -eq ${line##*/} ]] ||
		die "$REPLIES lacks some of the ${line##*/} patches of v$version" "Save the whole thread."
	[ "$version" -le "$V" ] || die "$REPLIES holds v$version, and this is v$V" "Give V=$((version + 1))."
	grep -qaiE '^(Reviewed|Tested|Acked)-by: ' "$2/last.mbx" || say "note: b4 found no tag in $REPLIES."
}

# substance MBOX: what a range-diff would show of its patches.
substance()
{
	local folder patch

	folder=$(mktemp -d "$SCRATCH/kept.XXXXXX")
	split_patches "$1" "$folder"
	for patch in "$folder"/*; do
		patch_field "$patch" Subject
		mail_part "$patch" message | sed -E '/^([A-Za-z-]+-by: |$)/d'
		mail_part "$patch" diff | changed_lines
	done
}

# find_last_version NAME LAST: fill that folder from $REPLIES, or else with
# the version that was prepared here, if any.
find_last_version()
{
	local copies patch

	mkdir "$2"
	[ -z "${REPLIES:-}" ] || { read_replies "$@"; return; }
	[ "$V" -gt 1 ] || return 0
	echo $((V - 1)) >"$2/version"
	say "note: no tags were collected. REPLIES=file names the saved thread of v$((V - 1))."
	lines copies kept_copies "$1" $((V - 1))
	case $(for patch in "${copies[@]}"; do substance "$patch" | digest; done | sort -u | wc -l) in
	0)	say "note: there is no range-diff, for v$((V - 1)) was not prepared here." ;;
	1)	cp "${copies[-1]}" "$2/mbox"
		split_patches "$2/mbox" "$2/patches" ;;
	*)	say "warning: there is no range-diff, for v$((V - 1)) was prepared more than once, with"
		say "  other patches. Name its thread, or the copy that you sent:"
		for patch in "${copies[@]}"; do
			say "  REPLIES=${patch#"$ROOT"/}   ($(date -r "$patch" '+%F %T'))"
		done ;;
	esac
}

# Filter a diff that git wrote: the lines that it adds and removes, each after its file.
# The order of the files is a setting, and "-- " starts a mail's signature.
changed_lines()
{
	LC_ALL=C awk '/^diff --git / { file = $3 } file && /^[-+]/ && $0 != "-- " { print file, $0 }' |
		LC_ALL=C sort -s -k1,1
}

# collected_tags LAST PATCH PARENT COMMIT: those that the last version of the patch got.
# A tag vouches for the lines that its giver saw, so one that has changed gets none.
collected_tags()
{
	local subject lines file old='' same='' tags

	subject=$(patch_field "$2" Subject)
	lines=$(base_git diff-tree -p "$3" "$4" | changed_lines)
	for file in "$1"/patches/*; do
		[ "$(mail_part "$file" diff | changed_lines)" != "$lines" ] || { old=$file same=1; break; }
		[ "$(patch_field "$file" Subject)" != "$subject" ] || old=$file
	done
	[ -n "$old" ] || return 0
	touch "$1/matched"
	tags=$(mail_part "$old" message | grep -aiE '^(Reviewed|Tested|Acked)-by: ' |
	       grep -avxFf <(mail_part "$2" message)) || return 0
	if [ -n "$same" ]; then
		say "Collected for '$subject':"
		printf '%s\n' "$tags"
	else
		say "warning: '$subject' has changed since v$(<"$1/version")."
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
		      reword "$commit" "$commit" "$top" 'nobody <>')
	done
	echo "$top"
}

# range_diff LAST BOTTOM TOP, after collected_tags. The last version is applied to
# BOTTOM, or else to the commit that it named.
range_diff()
{
	local onto old

	[ -d "$1/patches" ] || return 0
	[[ -z ${REPLIES:-} || -e $1/matched ]] ||
		die "$REPLIES holds another series than $SERIES" "Name the thread of its last version."
	for onto in "$2" $(LC_ALL=C sed -nE 's/^base-commit: ([0-9a-f]{40})$/\1/p' "$1/mbox" | tail -n 1); do
		old=$(commit_of "$onto" "$1"/patches/* 2>/dev/null) || continue
		echo "Range-diff against v$(<"$1/version"):"
		base_git range-diff --no-color --creation-factor=999 \
			"$onto..$(without_tags "$onto" "$old")" "$2..$(without_tags "$2" "$3")"
		return
	done
	say "note: there is no range-diff, for v$(<"$1/version") does not apply to this tree."
}
