# SPDX-License-Identifier: GPL-2.0
# What the package and the tarball share.
. "${BASH_SOURCE%/*}/lists.sh"

# Set VERSION, and SOURCE_DATE_EPOCH unless it is set: by default the date of the
# newest patch, which a checkout without history has too.
load_release()
{
	[ -f "$ROOT/VERSION" ] || die "the file VERSION is missing" "Restore it."
	VERSION=$(entries "$ROOT/VERSION")
	[[ $VERSION =~ ^[0-9][0-9A-Za-z.+~]*$ ]] ||
		die "the file VERSION holds '$VERSION'" "Write a version such as 1.0."
	SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(
		find "$ROOT/patches" -name '*.patch' -exec grep -hm1 '^Date:' {} + |
			cut -d: -f2- | date -f - +%s | sort -n | tail -n 1)}
	[[ $SOURCE_DATE_EPOCH =~ ^[0-9]+$ ]] ||
		die "SOURCE_DATE_EPOCH='$SOURCE_DATE_EPOCH' is not a time" \
		    "Give seconds since 1970, or unset it."
	export SOURCE_DATE_EPOCH
	umask 022
}

# settle FOLDER: give its files the same modes and times wherever it was made.
settle()
{
	chmod -R u=rwX,go=rX,a-st "$1"
	find "$1" -exec touch -h -d "@$SOURCE_DATE_EPOCH" {} +
}
