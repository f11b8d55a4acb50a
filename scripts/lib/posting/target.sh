# SPDX-License-Identifier: GPL-2.0
# $KDIR as the tree that a posting is for. Call these from $ROOT, with $SCRATCH.
# $TARGET is its name in messages.
. "${BASH_SOURCE%/*}/selection.sh"
. "${BASH_SOURCE%/*}/../kdir/rebased.sh"

# Point KDIR at a git tree made of those of its files that a posting reads.
import_kdir()
{
	local import=$SCRATCH/import file

	mkdir "$import"
	{
		printf '%s\n' MAINTAINERS scripts/get_maintainer.pl Documentation/process \
			.gitattributes .mailmap .get_maintainer.ignore
		for file in patches/{,*/}*.patch backports/*/*/*.patch; do
			mail_part "$file" diff
		done | LC_ALL=C sed -nE 's,^(--- a|\+\+\+ b)/,,p'
	} | sort -u | while IFS= read -r file; do
		[ ! -e "$KDIR/$file" ] || (cd "$KDIR" && cp -rL --parents -- "$file" "$import")
	done
	KDIR=$(realpath "$import")
	plain_git -C "$KDIR" init --quiet --template=
	plain_git -C "$KDIR" add --force .
	plain_git -C "$KDIR" commit --quiet --author='import <>' -m import
}

# kdir_has_posting NAME: our patches, and not someone's version of the feature.
kdir_has_posting()
{
	local posted

	lines posted posted_patches "$1"
	kdir_has_patches "${posted[@]}"
}

# Print the base whose form of the patches suits KDIR: the one that provides
# what the tree has its own version of, or else $BASE.
base_for_kdir()
{
	local base name

	for base in $(bases_with provides); do
		for name in $(base_field "$base" provides); do
			kdir_has_symbol "$name" || continue 2
			! kdir_has_posting "$name" || continue 2
		done
		echo "$base"
		return
	done
	echo "$BASE"
}

refuse_if_present()
{
	if kdir_has_posting "$1"; then
		die "$TARGET already has the series $1" "There is nothing to post."
	elif kdir_has_symbol "$1"; then
		die "$TARGET already has ${VALUES[$1/symbol]%% *}, and so its own version of $1" \
		    "Post another series: see docs/posting.md."
	fi
}

# netdev's CI applies a posting to the tree as it is. A later series may hide an
# earlier one from kdir_has_patches, so a tree that has one has what that needs.
need_earlier_postings()
{
	local name names has='' missing=()

	names=$(needed_series "$1" | tac)
	for name in $names; do
		if among "$name" "$has" || [ -z "$(posted_patches "$name")" ]; then
			continue
		elif kdir_has_posting "$name"; then
			has+=" $(needed_series "$name")"
		else
			missing=("$name" "${missing[@]}")
		fi
	done
	# shellcheck disable=SC2086 # names
	[ ${#missing[@]} -eq 0 ] || ! name=$(upstream_version $names) ||
		die "$TARGET is too old to post $1 for: $name" \
		    "Give KDIR a fresh clone of ${VALUES[$1/tree]}, and leave out BASE."
	[ ${#missing[@]} -eq 0 ] ||
		die "$TARGET lacks what $1 needs: ${missing[*]}" \
		    "Post these first, in this order, and wait until the tree has them:" \
		    "${missing[@]/#/  make mail SERIES=}"
}

# Let base_git work on KDIR's objects, with its HEAD as the tag "base". New
# objects stay in $SCRATCH.
kdir_as_base()
{
	BASE_DIR=$SCRATCH/target
	plain_git init --quiet --bare --template= "$BASE_DIR/git"
	ln -s "$KDIR" "$BASE_DIR/src"
	ln -s "$(kdir_git rev-parse --path-format=absolute --git-path shallow)" "$BASE_DIR/git/shallow"
	kdir_git rev-parse --path-format=absolute --git-path objects \
		>"$BASE_DIR/git/objects/info/alternates"
	base_git tag base "$(kdir_git rev-parse HEAD)"
}

# apply_to_kdir PATCH...: print the commit, after kdir_as_base.
apply_to_kdir()
{
	local patch file why next="Run 'make rebase' with this KDIR, or give the BASE that is nearest to that tree."

	base_sandbox "$(base_git rev-parse base)"
	for patch; do
		file=$(file_for_kdir "$patch")
		why=$(sandbox_am "$file" "does not apply to $TARGET (with BASE=$BASE)" "$next" 2>&1) ||
			break
	done
	[ -n "$why" ] || { sandbox_git rev-parse HEAD; return; }
	{ ! dropped "$file" && ! kdir_has_patches "$patch"; } ||
		die "$TARGET already has $patch" \
		    "Give that patch the mail header 'Not-Posted: reason'."
	say "$why"
	exit 1
}

# Print KDIR's HEAD, unless it is a commit that nobody else can have.
public_head()
{
	[ -z "$(kdir_git for-each-ref --count=1 --contains HEAD refs/remotes)" ] ||
		kdir_git rev-parse HEAD
}
