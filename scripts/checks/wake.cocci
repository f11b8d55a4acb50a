// SPDX-License-Identifier: GPL-2.0
/// Code that takes entries from tun's ring must account for the wake: count
/// them with tun_wake_due() and then call tun_wake_check(). Otherwise a stopped
/// queue can stay stopped over an empty ring.
///
//# For drivers/net/tun.c and drivers/vhost/net.c, where every ring may be tun's.
//# It asks for one path that accounts, since an empty ring need not.
//
// Confidence: High
// Options: --no-includes

virtual report

// Not =~, whose syntax for a choice depends on how spatch was built
@initialize:python@
@@

import re
takes = re.compile("_*(ptr_ring|skb_array)_(consume|discard_one)").match

@take@
identifier consume : script:python() { bool(takes(consume)) };
position p;
@@

consume@p(...)

@accounted exists@
identifier take.consume;
position take.p;
@@

consume@p(...)
... when any
tun_wake_due(...)
... when any
tun_wake_check(...)

// Linux 7.3 counts and checks in one call
@upstream exists@
identifier take.consume;
identifier wake =~ "^_*tun_wake_queue$";
position take.p;
@@

consume@p(...)
... when any
wake(...)

// The ring of macvtap or ipvtap, which have no queue to stop
@not_tun exists@
identifier take.consume;
position take.p;
expression nvq;
statement S;
@@

(
if (nvq->rx_tun) S else { <+... consume@p(...) ...+> }
|
if (!nvq->rx_tun) { <+... consume@p(...) ...+> }
)

@script:python depends on report && !accounted && !upstream && !not_tun@
p << take.p;
consume << take.consume;
@@

# The purge empties a ring that has left its queue, which is resynchronised.
if p[0].current_element != "tun_queue_purge":
    coccilib.report.print_report(p[0],
        "%s() takes from tun's ring with %s() and does not account for the wake"
        % (p[0].current_element, consume))
