# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2153 # check.sh describes COMMIT
# The selftests that a patch affects build with the kernel's own Makefiles and
# headers, with no new warning.

top=tools/testing/selftests

applies()
{
	touches "$top/*.[ch]" "$top/*/Makefile"
}

# Install the UAPI headers of COMMIT, which is checked out, unless they are there.
install_headers()
{
	local ids

	ids=$(base_git rev-parse "$1:include/uapi" "$1:arch/$(arch_field kernel)/include/uapi")
	[ "$(cat "$OBJ/ids" 2>/dev/null)" != "$ids" ] || return 0
	rm -f "$OBJ/ids"
	kmake -s headers
	echo "$ids" >"$OBJ/ids"
}

# affected FOLDER: its programs that are, or include, a file of the patch.
affected()
(
	local file

	cd "$WORK/src/$1" || exit
	touched "$top" | sed 's,.*/,,' >"$SCRATCH/names"
	for file in *.c; do
		grep -qE '^(int main\(|TEST_HARNESS_MAIN)' "$file" || continue
		[ -z "$(gcc -MM -MG -w "$file" | tr ' ' '\n' | sed 's,.*/,,' |
			matching -xFf "$SCRATCH/names")" ] || echo "${file%.c}"
	done
)

# build_folder FOLDER: print all that make says.
build_folder()
{
	local out=$SCRATCH/programs names
	local make=(env -i PATH=/usr/bin:/bin LC_ALL=C make -s -k -C "$WORK/src/$1" OUTPUT="$out"
		    KHDR_INCLUDES="-isystem $OBJ/usr/include" CC="${CROSS}gcc")

	rm -rf "$out"
	mkdir "$out"
	# A new folder must have all that it lists. The kernel's own need more tools.
	exists base "$1/Makefile" || "${make[@]}" -n >/dev/null
	lines names affected "$1"
	say "Building in $1: ${names[*]}"
	[ ${#names[@]} -eq 0 ] || "${make[@]}" -j"$(nproc)" --output-sync "${names[@]/#/$out/}"
}

findings()
(
	local dir status

	checkout check "$1"
	OBJ=$WORK/obj-headers
	install_headers "$1" >&2
	for dir in $(touched "$top/*.[ch]" "$top/*/Makefile" | sed 's,/[^/]*$,,' | sort -u); do
		[[ $dir != "$top" && -f $WORK/src/$dir/Makefile ]] || continue
		try build_folder "$dir" >"$SCRATCH/output" 2>&1
		cat "$SCRATCH/output" >&2
		[ "$status" -eq 0 ] ||
			die "$dir does not build: $(grep -am1 -E 'error|\*\*\*' "$SCRATCH/output")"
		matching ': warning: ' "$SCRATCH/output" | sed -E "s,^[^/ :]+:[0-9],$dir/&,"
	done
)

check()
{
	need gcc make rsync
	new_findings findings
}
