# SPDX-License-Identifier: GPL-2.0
# Writing $SERIES to its files in $QUEUE. The caller sets "drafts" to patches
# that give the messages, "commits" to the result of each, and "bottom" to what
# they sit on. $SCRATCH/changed lists the files that were written or removed.
# shellcheck disable=SC2154 # the caller's
. "${BASH_SOURCE%/*}/../stack/copies.sh"
. "${BASH_SOURCE%/*}/generate.sh"

# A patch without what git may spell either way: the order of the headers, the
# lines around the notes, and the function that it names after an @@.
essence()
{
	sed '/^$/q' "$1" | sort
	LC_ALL=C sed -E '1,/^$/d; s/^(@@ [-+0-9, ]+ @@).*/\1/
			 /^---$/,/^diff --git / { /^(---)?$/d }' "$1"
}

# update NEW FILE
update()
{
	[ ! -f "$2" ] || ! cmp -s <(essence "$1") <(essence "$2") || return 0
	install -D -m 644 "$1" "$2"
	rm -rf "$SCRATCH/decoded/$PWD/$2"
	echo "$2" >>"$SCRATCH/changed"
}

discard()
{
	[ ! -e "$1" ] || { rm -- "$1"; echo "$1" >>"$SCRATCH/changed"; }
}

fields()
{
	local file

	for file in "${@:2}"; do patch_field "$file" "$1"; done
}

# Set former[i] to the present file that draft i descends from: the one with
# its subject, or else with its date, or else in its place.
find_former()
{
	local field i j old new
	local -A taken=()

	for field in Subject Date place; do
		lines old fields "$field" "${present[@]}"
		lines new fields "$field" "${drafts[@]}"
		for i in "${!drafts[@]}"; do
			for j in "${!present[@]}"; do
				[[ -z ${former[i]:-}${taken[$j]:-} && ${new[i]:-} == "${old[j]:-}" &&
				   ($field != place || $i == "$j") ]] || continue
				former[i]=${present[j]}
				taken[$j]=1
			done
		done
	done
}

write_originals()
{
	local folder=${FOLDER[$SERIES]} present=() former=() new=() names=()
	local list i commit=$bottom notes headers file

	if [ -f "$(recipe_of "$SERIES")" ]; then
		[ ${#commits[@]} -eq 0 ] || commit=${commits[-1]}
		drafts+=("$(recipe_of "$SERIES")")
		commits+=("$(generate "$SERIES" "$commit")")
	elif carries_tests "$SERIES"; then
		for i in "${!commits[@]}"; do
			commit=$(carry "${commits[i]}" "$commit")
			commits[i]=$commit
		done
		need_all_carried "$SERIES" "$commit"
	fi
	[ ${#drafts[@]} -gt 0 ] ||
		die "the series $SERIES would have no patch" \
		    "Run 'make edit SERIES=$SERIES', and commit one."
	list=$(series_file "$SERIES" series)
	touch "$list"
	[ -z "$(entries "$list")" ] || lines present series_patches "$SERIES"
	find_former

	commit=$bottom
	for i in "${!drafts[@]}"; do
		notes='' headers=''
		[ -z "${former[i]:-}" ] || headers=$(patch_headers "${former[i]}")
		[[ -z ${former[i]:-} || ! -e $EDIT/.git/merged ]] ||
			notes=$(patch_notes "${drafts[i]}" | grep -a '' || patch_notes "${former[i]}")
		commit=$(commit_as "${drafts[i]}" "${commits[i]}" "$commit" "$notes")
		new[i]=$(format_commit "$commit" $((i + 1)) "$SCRATCH/new-$BASE-$SERIES" "$headers")
		names[i]=$folder/${new[i]##*/}
	done
	[ "$(fields Subject "${drafts[@]}")" != "$(fields Subject "${present[@]}")" ] ||
		names=("${present[@]}")

	for i in "${!names[@]}"; do
		update "${new[i]}" "${names[i]}"
		file=${former[i]:-}
		echo "${names[i]#"$folder"/} ${file#"$folder"/}"
		[ "${file:-${names[i]}}" = "${names[i]}" ] || rename_copies "$file" "${names[i]}"
	done >"$SCRATCH/names"
	for file in "${present[@]}"; do
		among "$file" "${names[*]}" || discard "$file"
	done
	[ "${names[*]}" != "${present[*]}" ] || return 0
	LC_ALL=C awk -f "$ROOT/scripts/lib/edit/relist.awk" "$SCRATCH/names" "$list" >"$SCRATCH/list"
	cp "$SCRATCH/list" "$list"
	echo "$list" >>"$SCRATCH/changed"
}

# rename_copies OLD NEW
rename_copies()
{
	local copy

	for copy in backports/*/"$SERIES/${1##*/}"; do
		update "$copy" "${copy%/*}/${2##*/}"
		discard "$copy"
	done
}

write_copies()
{
	local originals parent=$bottom i original copy made note

	lines originals original_patches "$SERIES"
	[ ${#drafts[@]} -eq ${#written[@]} ] ||
		die "a backport has the patches of its original, no more and no fewer" \
		    "Add or drop patches with BASE=$BASE_HOME."
	for i in "${!drafts[@]}"; do
		original=${originals[i]}
		copy=$(copy_of "$SERIES" "$original")
		[[ ${drafts[i]} != /* || -e $EDIT/.git/merged ||
		   $(said "${drafts[i]}") == "$(said "$original")" ]] ||
			die "the message of patch $((i + 1)) is not that of $original" \
			    "A copy adds only a first paragraph: [ Linux $BASE: what differs ]"
		if made=$(commit_of "$parent" "$original" 2>/dev/null) &&
		   base_git diff-tree --quiet "$made" "${commits[i]}"; then
			discard "$copy"
		else
			note=$(note_of "${drafts[i]}")
			made=$(commit_as "$original" "${commits[i]}" "$parent" '' "${note:-$(context_note)}")
			made=$(format_commit "$made" 1 "$SCRATCH/copy" \
				"$(patch_headers "$original"; echo "Backport-Of: $(stamp_for "$original")")")
			update "$made" "$copy"
		fi
		parent=${commits[i]}
	done
}
