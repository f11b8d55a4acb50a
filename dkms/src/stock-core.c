// SPDX-License-Identifier: GPL-2.0
/* Stand-ins for what the series change outside the modules. Kbuild sends tun's
 * calls here.
 */
#include <linux/cpuset.h>
#include <linux/netdevice.h>
#include <linux/version.h>

#ifdef CONFIG_CPUSETS
typeof(cpuset_cpus_allowed) stock_cpuset_cpus_allowed;

/* A module cannot read a cpuset. On a host that uses none it is every CPU, and
 * otherwise the task's affinity is sure to lie within it.
 */
void stock_cpuset_cpus_allowed(struct task_struct *task, struct cpumask *mask)
{
	struct cgroup_subsys_state *css;

	rcu_read_lock();
	css = task_css(task, cpuset_cgrp_id);
	if (!css->parent && list_empty(&css->children))
		cpumask_copy(mask, cpu_online_mask);
	else
		cpumask_copy(mask, &task->cpus_mask);
	rcu_read_unlock();
}
#endif

typeof(do_xdp_generic) stock_do_xdp_generic;

/* The stock core reports a packet that XDP has sent on as dropped. Since tun
 * cannot tell the two apart, have it count both as received.
 */
#if LINUX_VERSION_MAJOR >= 7
int stock_do_xdp_generic(const struct bpf_prog *prog, struct sk_buff **skb)
{
	return do_xdp_generic(prog, skb) == XDP_PASS ? XDP_PASS : XDP_TX;
}
#endif
