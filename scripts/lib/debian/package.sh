# SPDX-License-Identifier: GPL-2.0
# Writing a binary package. It needs load_release, $SCRATCH and $MAINTAINER.
. "${BASH_SOURCE%/*}/../core/release.sh"

# put FILE PATH: into the package, with its @FIELDS@ filled in.
put()
{
	local text field

	text=$(<"$1")
	for field in VERSION MAINTAINER PACKAGE_ARCH LIBRARIES; do
		text=${text//"@$field@"/"${!field:-}"}
	done
	mkdir -p "$(dirname -- "$TREE/$2")"
	printf '%s\n' "$text" >"$TREE/$2"
	[[ $text != '#!'* ]] || chmod +x "$TREE/$2"
}

# put_in FOLDER FILE...
put_in()
{
	local file

	for file in "${@:2}"; do
		put "$file" "$1/${file##*/}"
	done
}

# libraries_of PROGRAM: the packages that it needs, as for "Depends".
libraries_of()
(
	mkdir -p "$SCRATCH/debian" "$TREE/DEBIAN"
	cd "$SCRATCH" || exit
	: >debian/control
	dpkg-shlibdeps -O "$1" | sed 's/^shlibs:Depends=//'
)

# write_package NAME ARCHITECTURE FUNCTION: the function fills the folder $TREE,
# where $DOCS is the place for documents. Print the path of the package.
write_package()
{
	# shellcheck disable=SC2034 # put reads them by name
	local TREE=$SCRATCH/$1 DOCS=usr/share/doc/$1 PACKAGE_ARCH=$2 LIBRARIES size
	local deb=$OUT/$1_${VERSION}_$2.deb

	"$3"
	put_in "$DOCS" dkms/copyright
	printf '%s\n' "tun-backpressure ($VERSION) unstable; urgency=medium" '' \
	       "  * Version $VERSION. See package.md." '' \
	       " -- $MAINTAINER  $(date -uR -d "@$SOURCE_DATE_EPOCH")" |
		gzip -9n >"$TREE/$DOCS/changelog.gz"
	size=$(find "$TREE" -type f -exec cat {} + | wc -c)
	sed -i "s/@SIZE@/$((size / 1024 + 1))/" "$TREE/DEBIAN/control"
	[ ! -d "$TREE/etc" ] ||
		find "$TREE/etc" -type f -printf '/etc/%P\n' | sort >>"$TREE/DEBIAN/conffiles"
	(cd "$TREE" && find usr -type f | sort | xargs md5sum >DEBIAN/md5sums)

	settle "$TREE"
	mkdir -p "$OUT"
	dpkg-deb --root-owner-group -Zxz --build "$TREE" "$SCRATCH/deb" >/dev/null
	mv "$SCRATCH/deb" "$deb"
	echo "$deb"
}
