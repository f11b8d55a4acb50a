# SPDX-License-Identifier: GPL-2.0
# Files from other Debian suites, through a private apt state in $SCRATCH.
# apt verifies them with the system's keyring. Nothing is installed.
. "${BASH_SOURCE%/*}/../core/common.sh"

this_release()
{
	# shellcheck source=/dev/null
	(. /etc/os-release; echo "${VERSION_CODENAME:-sid}")
}

# mirror_of SUITE: where this machine gets Debian, or its security updates.
mirror_of()
{
	local release folder=debian label=Debian mirror

	release=$(this_release)
	if [[ $1 == *-security ]]; then
		release+=-security folder+=-security label+=-Security
	fi
	if [ -n "${DEBIAN_MIRROR:-}" ]; then
		echo "${DEBIAN_MIRROR%/}${folder#debian}"
		return
	fi
	# shellcheck disable=SC2016 # apt's own placeholder
	mirror=$(apt-get indextargets --no-release-info --format \
		 '$(RELEASE) $(REPO_URI)' |
		 awk -v release="$release" -v folder="$folder/?\$" \
		     '$1 == release && $2 ~ folder && !n++ { print $2 }')
	# shellcheck disable=SC2016
	mirror=${mirror:-$(apt-get indextargets --format '$(REPO_URI)' \
			   "Label: $label" | sed -n 1p)}
	[ -n "$mirror" ] ||
		die "apt knows no $label mirror" \
		    "Set DEBIAN_MIRROR to the URL of one, or add it to apt's sources."
	echo "$mirror"
}

# knows_mirror SUITE
knows_mirror()
{
	type apt-get &>/dev/null && (mirror_of "$1") &>/dev/null
}

# suite_sources TYPE SUITE...: their lines for a sources.list.
suite_sources()
{
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
	local type=$1 mirror suite
	shift

	for suite; do
		mirror=$(mirror_of "$suite") || exit
		echo "$type [signed-by=$keyring] $mirror $suite main"
	done
}

# suite_open TYPE SUITE...: index the suites, as "deb" or "deb-src".
suite_open()
{
	type apt-get &>/dev/null ||
		die "this needs files from Debian, and so apt-get" \
		    "Use the Containerfile: see docs/building.md."
	mkdir -p "$SCRATCH"/apt/{lists/partial,cache/archives/partial}
	suite_sources "$@" >"$SCRATCH/apt/sources.list"
	suite_apt apt-get update
}

# suite_apt apt-get|apt-cache ARGUMENT...: for $SUITE_ARCH, if that is set.
suite_apt()
{
	"$1" -o Dir::Etc::sourcelist="$SCRATCH/apt/sources.list" \
	     -o Dir::Etc::sourceparts=- -o Dir::Etc::preferencesparts=- \
	     -o Dir::State::lists="$SCRATCH/apt/lists" \
	     -o Dir::State::status=/dev/null -o Dir::Cache="$SCRATCH/apt/cache" \
	     -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none \
	     -o APT::Default-Release= \
	     ${SUITE_ARCH:+-o APT::Architecture="$SUITE_ARCH" -o APT::Architectures="$SUITE_ARCH"} \
	     "${@:2}"
}

unpack_busybox()
{
	[ -z "${CROSS:-}" ] || SUITE_ARCH=$(arch_field debian)
	suite_open deb "$(this_release)"
	suite_apt apt-get download busybox-static
	dpkg-deb -x busybox-static_*.deb root
	find root -type f -path '*/bin/busybox' -exec cp {} result \;
}

# static_busybox FOLDER: put one there. Installing it would replace the user's.
static_busybox()
{
	local dir=$CACHE_DIR/tools/busybox${ARCH_SUFFIX:-}

	cached "$dir" "Fetching busybox" unpack_busybox
	cp "$dir/busybox" "$1"
}

# verify FILE SHA256 WHERE-PINNED
verify()
{
	local found

	found=$(sha256sum <"$1" | cut -d' ' -f1)
	[ "$found" = "$2" ] ||
		die "wrong checksum for ${1##*/}: $found, expected $2" \
		    "The file was discarded. Run again, or correct the pin in $3."
}
