# SPDX-License-Identifier: GPL-2.0
# What a new version takes from the last: the tags in the replies, and a range-diff.
# LAST is a folder with its thread as "mbox", and its patches in "patches". Call
# these from $ROOT, with $SCRATCH.
. "${BASH_SOURCE%/*}/../queue/backport.sh"
. "${BASH_SOURCE%/*}/kept.sh"
. "${BASH_SOURCE%/*}/thread.sh"

# split_patches MBOX FOLDER: all its mails but the letter.
split_patches()
{
	mkdir -p "$2"
	base_git mailsplit -o"$2" "$1" >/dev/null
	! grep -qaE '^Subject: \[[^]]* 0+/' "$2/0001" || rm "$2/0001"
}

# version_of LAST
version_of()
{
	local patches=("$1"/patches/*)

	base_git mailinfo -k /dev/null /dev/null <"${patches[0]}" |
		sed -nE '/^Subject: /{ s/^[^]]*\bv([0-9]+)\b.*/\1/; t found; s/.*/1/; :found; p }'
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
	local mbox=$2/mbox kept line version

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
	version=$(version_of "$2")
	# b4 succeeds on a partial series.
	line=$(sed -nE '/^Subject: /{ s,^[^]]*[0-9]/([0-9]+)\].*,\1,p; q }' "$2/last.mbx")
	[ "$(stems "$2/patches" '' | wc -l)" -eq "${line:-1}" ] ||
		die "$REPLIES lacks some of the $line patches of v$version" "Save the whole thread."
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
		changed_lines "$patch"
	done
}

# find_last_version NAME LAST PATCH...: fill that folder from $REPLIES, or else with
# the version that was prepared here, if any.
find_last_version()
{
	local copies patch

	mkdir "$2"
	if [ -n "${REPLIES:-}" ]; then
		read_replies "$1" "$2"
		for patch in "${@:3}"; do
			[ -z "$(former_patch "$2" "$patch")" ] || return 0
		done
		die "$REPLIES holds another series than $1" "Name the thread of its last version."
	fi
	[ "$V" -gt 1 ] || return 0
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

# former_patch LAST PATCH: the one with its changes, or else with its subject.
former_patch()
{
	local old lines subject found=''

	lines=$(changed_lines "$2")
	subject=$(patch_field "$2" Subject)
	for old in "$1"/patches/*; do
		[ "$(changed_lines "$old")" != "$lines" ] || { found=$old; break; }
		[ "$(patch_field "$old" Subject)" != "$subject" ] || found=$old
	done
	printf '%s' "$found"
}

# collected_tags LAST PATCH: those that its last version got. A tag vouches for the
# lines that its giver saw, so a patch that has changed gets none.
collected_tags()
{
	local old tags

	old=$(former_patch "$@")
	[ -n "$old" ] || return 0
	tags=$(mail_part "$old" message | grep -aiE '^(Reviewed|Tested|Acked)-by: ' |
	       grep -avxFf <(mail_part "$2" message)) || return 0
	if [ "$(changed_lines "$old")" = "$(changed_lines "$2")" ]; then
		say "Collected for '$(patch_field "$2" Subject)':"
		printf '%s\n' "$tags"
	else
		say "warning: '$(patch_field "$2" Subject)' has changed since v$(version_of "$1")."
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

# range_diff LAST BOTTOM TOP: the last version is applied to BOTTOM, or else to the
# commit that it named.
range_diff()
{
	local onto old

	[ -d "$1/patches" ] || return 0
	for onto in "$2" $(LC_ALL=C sed -nE 's/^base-commit: ([0-9a-f]{40})$/\1/p' "$1/mbox" | tail -n 1); do
		old=$(commit_of "$onto" "$1"/patches/* 2>/dev/null) || continue
		echo "Range-diff against v$(version_of "$1"):"
		base_git range-diff --no-color --creation-factor=999 \
			"$onto..$(without_tags "$onto" "$old")" "$2..$(without_tags "$2" "$3")"
		return
	done
	say "note: there is no range-diff, for v$(version_of "$1") does not apply to this tree."
}
