# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034 # see "command"
# enable, disable, apply and the rules' file, with no service.

present_devices()
{
	device tap0 noqueue
	device tap1 noqueue multi_queue
	device tap2 pfifo
	device tap3
	device tap4 '' multi_queue
	ethtool --set-priv-flags tap2 stall-guard on local-restart on
	ip link add link tap2 name macvtap0 group 9 up type macvtap
	says 0 'tap3: matches' enable
	said 'The service is not running'
	is tap0 'bs bursts'
	is tap1 'bs mq bursts'
	is tap2 'bsl pfifo'
	is tap3 'bs bursts'
	is tap4 'bs mq bursts'
	says 0 'tap0: noqueue again' disable
	is tap0 '- noqueue'
	is tap1 '- noqueue'
	is tap2 'sl pfifo'
	is tap3 '- pfifo_fast'
	[[ $(tc qdisc show dev tap4 root) == 'qdisc mq 0: '* && $(state tap4) != *bursts* ]]
}

auto_limit()
{
	device tap0 noqueue
	device tap1 '' multi_queue
	tun-backpressure enable '*' auto-limit
	is tap0 'bsa delay'
	is tap1 'bsa mq delay'
	tun-backpressure enable
	is tap0 'bs bursts'
	is tap1 'bs mq bursts'
	says 2 'Give a pattern first' enable auto-limit
	tun-backpressure disable
	is tap0 '- noqueue'
}

chosen_since()
{
	device tap0
	device tap1
	later "$(tun-hold tun0 2 0)"
	ip link set tun0 up
	tun-backpressure enable
	tc qdisc replace dev tap0 root pfifo
	tc qdisc replace dev tap1 root fq_codel target 7ms
	tc qdisc replace dev tun0 parent 7b00:2 pfifo
	tun-backpressure apply
	tun-backpressure disable
	is tap0 '- pfifo'
	is tap1 '- fq_codel'
	expect queues "$(qdiscs tun0 | xargs -n 1 | sort | xargs)" = 'mq pfifo pfifo_fast'
	tun-backpressure enable
	expect queues "$(qdiscs tun0 | xargs -n 1 | sort | xargs)" = 'bursts mq pfifo'
}

# The line that the operator's page gives for a host without the package
documented_qdisc()
{
	device tun0
	device tun1
	grep '^tc qdisc replace dev tun0 root fq_codel' "$project/docs/operators.md" | bash -e
	tun-backpressure enable tun1
	diff <(tc qdisc show dev tun0 | cut -d ' ' -f 4-) <(tc qdisc show dev tun1 | cut -d ' ' -f 4-)
}

# last_rule_decides FILE: its text, with escapes.
last_rule_decides()
{
	device tap0 pfifo
	device tap1 pfifo
	device tap2 pfifo
	printf '%b' "$1" >"$CONF"
	tun-backpressure apply
	is tap0 'bs pfifo'
	is tap1 'b pfifo'
	is tap2 '- pfifo'
}

bad_line()
{
	device tap0 pfifo
	device vpn0 pfifo
	tun-backpressure enable vpn0
	printf 'tap*\nvpn0 auto-limt\ntap1\xc2\xa0off\n' >"$CONF"
	says 1 "line 2: 'auto-limt' is no option" apply
	said "line 3: 'tap1\xc2\xa0off' is not plain ASCII"
	is tap0 'bs pfifo'
	is vpn0 'bs pfifo'
	says 0 "line 2: 'auto-limt'" status
	says 1 "warning  $CONF, line 2" doctor tap0
	says 1 'line 2' disable tap0
	is tap0 '- pfifo'
	grep -x 'vpn0 auto-limt' "$CONF"
	says 1 'regular expression' enable 'vnet+'
	said 'The service is not running'
}

unreadable_rules()
{
	device tap0 pfifo
	tun-backpressure enable
	ln -sf /missing/rules "$CONF"
	says 1 'is not a file that can be read' apply
	rm "$CONF"
	printf '\xff\xfe*\0\n\0' | tee before >"$CONF"
	says 1 UTF-16 disable
	cmp before "$CONF"
	is tap0 'bs pfifo'
}

replaced_lines()
{
	printf '%s\n' '# mine' 'tap* no-stall-guard' 'tap0 off # broken' 'tun9 off' >rules
	chmod 600 rules
	ln -s "$PWD/rules" "$CONF"
	says 0 'replaces the line: tap0 off # broken' enable 'tap*'
	said 'replaces the line: tap* no-stall-guard'
	diff rules <(printf '%s\n' '# mine' '# tap0 off # broken' 'tun9 off' 'tap*')
	says 0 'replaces the line: tun9 off' enable
	diff rules <(printf '%s\n' '# mine' '# tap0 off # broken' '*')
	expect mode "$(stat -c %a rules)" = 600
}

doubtful_patterns()
{
	device vnet0 pfifo
	says 0 'For all devices, give no pattern' enable all
	says 0 'regular expression' enable 'vnet+'
	says 0 'regular expression' enable 'vnet.*'
	said 'matches no device'
	touch notes
	says 0 'name of a file here' disable notes
	says 2 'too many words' disable a b
	says 2 'is no pattern' enable a,b
	is vnet0 '- pfifo'
	says 0 'vnet0: matches' enable '@(vnet|tap)+([0-9])'
	! grep warning said
}

off_on_purpose()
{
	later "$(tun-hold tun0 1 0)"
	ip link set tun0 up
	device tun1
	tun-backpressure enable tun0
	says 1 'run: tun-backpressure enable tun1' doctor
	tun-backpressure disable tun1
	says 0 'off on purpose, by line 3' doctor
	says 1 'off on purpose' doctor tun1
	says 1 'the service is not running' doctor --health
}

default_qdisc_is_named()
{
	later "$(tun-hold tun0 2 0)"
	tun-backpressure enable
	ip link set tun0 up
	says 1 "default qdisc (pfifo_fast) is on 2 of its queues" doctor --health
}

# default_paces QUEUES: nobody chose that fq, so it is not "off on purpose".
default_paces()
{
	default_qdisc fq
	later "$(tun-hold tun0 "$1" 0)"
	ip link set tun0 up
	ethtool --set-priv-flags tun0 backpressure on stall-guard on
	says 2 "the kernel's default, fq, may pace" doctor --health
}

guard_off_on_purpose()
{
	later "$(tun-hold tun0 1 0)"
	ip link set tun0 up
	tun-backpressure enable tun0 no-stall-guard
	says 0 'note     the stall guard is off on purpose, by line' doctor tun0
}

switched_off_by_hand()
{
	later "$(tun-hold tun0 1 0)"
	ip link set tun0 up
	tun-backpressure enable tun0 no-stall-guard
	ethtool --set-priv-flags tun0 backpressure off
	says 1 'the flag is off' doctor tun0
	sed -n '/systemctl/d; s/^ *run: //p' said | bash -e
	is tun0 'b bursts'
}

# As the man page has it
own_fq_codel()
{
	device tap0
	tun-backpressure enable
	tc qdisc replace dev tap0 root handle 1: fq_codel
	tun-backpressure apply
	tun-backpressure disable
	tc qdisc show dev tap0 | grep 'fq_codel 1: .* target 5ms interval 100ms'
}

moved_device()
{
	device tap0 noqueue
	ethtool --set-priv-flags tap0 stall-guard on
	tun-backpressure enable
	ip netns add blue
	ip link set tap0 netns blue
	via=(nsenter --net=/run/netns/blue)
	"${via[@]}" ip link set tap0 name eth0
	"${via[@]}" ip link set eth0 up
	device tap1
	says 1 'not in effect on tap1 in blue' doctor
	"${via[@]}" tun-backpressure apply
	is eth0 'bs bursts'
	is tap1 'bs bursts'
	tun-backpressure disable
	is eth0 's pfifo_fast'
}

name_stays_text()
{
	# shellcheck disable=SC2016 # it must stay text
	local name=$'$(>ran);"\e\xff'

	device "$name" noqueue
	says 0 '\x1b\xff: backpressure on' enable
	is "$name" 'bs bursts'
	expect name "$(row "$name" .device)" = $'$(>ran);"\e\xef\xbf\xbd'
	[[ ! -e ran && ! -e /ran ]]
}

check "enable changes the present devices, and disable restores them" fresh present_devices
check "auto-limit is a choice, and brings its own qdisc" fresh auto_limit
check "a qdisc that was chosen or tuned since stays" fresh chosen_since
check "the documented qdisc is the one that enable sets" fresh documented_qdisc
check "the last rule that matches decides" \
      fresh last_rule_decides '*\ntap1 no-stall-guard # why\n\ntap2 off\n'
check "the same as Windows saves it" \
      fresh last_rule_decides '\xef\xbb\xbf*\r\n tap1\tno-stall-guard \r\ntap2 off'
check "the same with what version 1.1 allowed" \
      fresh last_rule_decides 'tap+([0-9]) no-auto-limit\rauto-limit\rtap[^02] no-stall-guard\rtap2 off\r'
check "a bad line is named, and the good ones work" fresh bad_line
check "rules that cannot be read change nothing" fresh unreadable_rules
check "a line that can no longer decide is named, and goes" fresh replaced_lines
check "a doubtful pattern gets a warning" fresh doubtful_patterns
check "doctor knows a device that is off on purpose" fresh off_on_purpose
check "doctor names a default qdisc" fresh default_qdisc_is_named
check "doctor finds fault with a default qdisc that paces" fresh default_paces 1
check "the same under mq" fresh default_paces 2
check "doctor knows a guard that is off on purpose" fresh guard_off_on_purpose
check "doctor's advice undoes a switch that was turned off by hand" fresh switched_off_by_hand
check "an fq_codel with a handle of its own has none of our settings" fresh own_fq_codel
check "a device is seen, set and restored in another namespace" fresh moved_device
check "a device's name stays text" fresh name_stays_text
