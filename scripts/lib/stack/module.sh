# SPDX-License-Identifier: GPL-2.0
# The share of the series that the modules tun and vhost_net can carry on a stock
# kernel. dkms/src/stock-core.c stands in for the rest. Call these from $ROOT.
. "${BASH_SOURCE%/*}/copies.sh"

MODULE_FILES='^(drivers/(net/tun|vhost/)|include/(uapi/)?linux/(if_tun|ptr_ring)[.]h)'

# module_diff PATCH: its changes to the modules.
module_diff()
{
	mail_part "$1" diff |
		awk -v files="$MODULE_FILES" '/^diff --git / { keep = substr($3, 3) ~ files } keep'
}

# module_patches NAME: those of that series' patches for $BASE that change the
# modules, each in its form for a stock kernel.
module_patches()
{
	local list patch form

	list=$(series_patches "$1")
	while IFS= read -r patch; do
		form=$(old_module_form "$patch") || form=kernels/module/$1/${patch##*/}
		[[ -n $BASE_ORIGIN || ! -f $form ]] || patch=$form
		[ -z "$(module_diff "$patch")" ] || echo "$patch"
	done <<<"$list"
}

# module_part PART...: the patches of $BASE in those parts, which are early-fix, fix,
# required and optional.
module_part()
{
	local names name part

	names=$(early_fixes)
	for name in $names; do
		! among early-fix "$*" || [ -z "$(module_diff "$name")" ] || echo "$name"
	done
	names=$(applied_series all)
	for name in $names; do
		part=required
		[ "${VALUES[$name/module-optional]}" = no ] || part=optional
		! has_role "$name" fix || part=fix
		! among "$part" "$*" || module_patches "$name"
	done
}

# write_module_patches FOLDER: those of $BASE, numbered in their order.
write_module_patches()
{
	local part patches patch file count=0

	need_current_copies
	for part in 'fixes:early-fix fix' .:required optional:optional; do
		lines patches module_part "${part#*:}"
		for patch in "${patches[@]}"; do
			file=${patch##*/}
			printf -v file '%s/%s/%02d-%s' "$1" "${part%:*}" $((++count)) "${file#[0-9]*-}"
			mkdir -p "${file%/*}"
			{ plain_mail "$patch" | written_text; echo ---; module_diff "$patch"; } >"$file"
		done
	done
}

# write_module_source FOLDER: dkms/src, with the patches for each base.
write_module_source()
{
	local base

	mkdir -p "$1"
	cp dkms/src/* "$1"
	for base in $(bases_with modules); do
		on_base "$base" write_module_patches "$1/patches/$base"
	done
}
