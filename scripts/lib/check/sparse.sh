# SPDX-License-Identifier: GPL-2.0
# A sparse that understands the kernel. With an older one, such as Debian 12's,
# "make C=1" checks nothing and succeeds.
. "${BASH_SOURCE%/*}/../core/base.sh"
. "${BASH_SOURCE%/*}/../debian/suites.sh"

SPARSE_SUITES=(forky sid)
SPARSE_VERSION=0.6.5~rc1
SPARSE_SHA256=3ac8855ec7f3ab92f325be0f64347ccc2b10f8b4d7c2906783ee8e2bdab3f0de

sparse_works()
{
	[ "$("$(judging_scripts)/checker-valid.sh" "$1")" = 1 ]
}

# build_sparse PATH: from the pinned tarball or, once Debian has dropped that,
# from the signed one that replaced it.
build_sparse()
{
	local tarball=sparse_$SPARSE_VERSION.orig.tar

	suite_open deb-src "${SPARSE_SUITES[@]}" || true
	cd "$SCRATCH" || exit
	suite_apt apt-get source --download-only --tar-only sparse ||
		die "cannot download the source of sparse from Debian" \
		    "Check the network, or set SPARSE to a sparse 0.6.5 or later."
	set -- "$1" sparse_*.orig.tar.?z
	if [[ $2 = "$tarball".* ]]; then
		verify "$2" "$SPARSE_SHA256" scripts/lib/check/sparse.sh
	else
		echo "$2" >"$1.fallback"
	fi
	mkdir sparse
	tar -xf "$2" --strip-components=1 -C sparse
	make -C sparse -j"$(nproc)" sparse
	cp sparse/sparse "$1.new"
	mv "$1.new" "$1"
}

# Print the path of a working sparse: $SPARSE, the system's, or our own build.
find_sparse()
(
	local own=$CACHE_DIR/tools/sparse-$SPARSE_VERSION path

	path=${SPARSE:-sparse}
	if [ -z "${SPARSE:-}" ] && ! sparse_works sparse; then
		path=$own
		[ -x "$own" ] || lock sparse
		if [ ! -x "$own" ]; then
			mkdir -p "${own%/*}"
			scratch
			step "Building sparse" sparse build_sparse "$own"
		fi
		[ ! -e "$own.fallback" ] ||
			say "The pinned sparse was not available; using $(<"$own.fallback")"
	fi
	command -v -- "$path" >/dev/null ||
		die "$path is missing" "Correct SPARSE, or unset it to have one built."
	path=$(realpath -- "$(command -v -- "$path")")
	[[ $path != *[!A-Za-z0-9_./+@~-]* ]] ||
		die "the kernel's make cannot run '$path'" \
		    "Move it to a path of letters, digits and _./+@~- only."
	sparse_works "$path" ||
		die "$path is too old for Linux $BASE and would check nothing" \
		    "Set SPARSE to 0.6.5 or later, or unset it to have one built."
	echo "$path"
)
