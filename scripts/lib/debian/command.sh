# SPDX-License-Identifier: GPL-2.0
# The program in command/, built for this machine into the cache.
. "${BASH_SOURCE%/*}/../core/common.sh"

# command_program [FLAG...]: build it with these flags too, and print its path.
command_program()
{
	local file flags=(-O2 -Wall -Wextra -Wno-missing-field-initializers -Wno-unused-parameter
			  -D_GNU_SOURCE
			  -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection
			  '-Wl,-z,relro,-z,now' -pthread "$@")

	"$ROOT/scripts/packages" command >&2
	need_cache
	file=$CACHE_DIR/programs/$({ gcc --version; echo "${flags[*]}"; cat "$ROOT"/command/*.[ch]; } |
				   digest)/tun-devices
	if [ ! -x "$file" ]; then
		mkdir -p "${file%/*}"
		(cd "$ROOT/command" && gcc "${flags[@]}" ./*.c -lmnl -o "$file.$$") ||
			die "cannot compile command/" "See the messages above."
		mv "$file.$$" "$file"
	fi
	echo "$file"
}
