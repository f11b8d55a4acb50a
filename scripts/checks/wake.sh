# SPDX-License-Identifier: GPL-2.0
# Whatever takes from tun's ring accounts for the wake: see wake.cocci.

readers=(drivers/net/tun.c drivers/vhost/net.c)
stops='netif_(tx_stop_queue|stop_(sub)?queue|(txq|subqueue)_(try|maybe)_stop)\('

applies()
{
	touches "${readers[@]}"
}

rule()
{
	spatch -D report --very-quiet --no-show-diff --no-includes \
	       --cocci-file "$ROOT/scripts/checks/wake.cocci" "$1"
}

findings()
{
	local file

	extract "$1" "${readers[@]}"
	for file in "${FILES[@]}"; do
		say "Reading $file"
		rule "$file"
	done
}

# A rule that has stopped matching would pass everything.
try_sample()
{
	local found

	cd "$ROOT/scripts/checks" || exit
	found=$(rule wake-sample.c | sed -E 's/^[^ ]+ (\w+).*/\1/' | sort)
	[ "$found" = "$(grep -oE '\bbad_\w+' wake-sample.c | sort)" ] ||
		die "wake.cocci misjudges its sample; it reports: ${found//$'\n'/ }"
}

check()
{
	need spatch python3
	try_sample
	# The base's own readers do not account, which is harmless only for as
	# long as nothing stops the queue.
	extract "$COMMIT" drivers/net/tun.c
	if grep -qE "$stops" drivers/net/tun.c; then
		findings "$COMMIT" | sed 's/$/, though tun stops its queue/'
	else
		new_findings findings
	fi
}
