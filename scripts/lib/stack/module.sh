# SPDX-License-Identifier: GPL-2.0
# The share of the series that the modules tun and vhost_net can carry on a stock
# kernel. dkms/src/stock-core.c stands in for the rest. Call these from $ROOT.
. "${BASH_SOURCE%/*}/copies.sh"

MODULE_FILES='^(drivers/(net/tun|vhost/)|include/(uapi/)?linux/(if_tun|ptr_ring)[.]h)'

module_bases()
{
	{ backport_bases; bases_with module-patches; } | sort -uV
}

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
	local other list patch

	other=$(base_field "$BASE" module-patches)
	list=$(series_patches "$1")
	while IFS= read -r patch; do
		[[ -z $other || ! -f $other/${patch##*/} ]] || patch=$other/${patch##*/}
		[ -z "$(module_diff "$patch")" ] || echo "$patch"
	done <<<"$list"
}

# write_module_patches FOLDER: those of $BASE, numbered in their order.
write_module_patches()
{
	local fixes name dir patches patch file count=0

	need_current_copies
	fixes=$(base_field "$BASE" module-fixes)
	for name in $fixes $(applied_series all | grep -vxF "$fixes"); do
		dir=$1
		[ "${VALUES[$name/module-optional]}" = no ] || dir=$1/optional
		! among "$name" "$fixes" || dir=$1/fixes
		lines patches module_patches "$name"
		for patch in "${patches[@]}"; do
			file=${patch##*/}
			printf -v file '%02d-%s' $((++count)) "${file#[0-9]*-}"
			mkdir -p "$dir"
			{ plain_mail "$patch" | written_text; echo ---; module_diff "$patch"; } >"$dir/$file"
		done
	done
}

# write_module_source FOLDER: dkms/src, with the patches for each base.
write_module_source()
{
	local base

	mkdir -p "$1"
	cp dkms/src/* "$1"
	for base in $(module_bases); do
		on_base "$base" write_module_patches "$1/patches/$base"
	done
}
