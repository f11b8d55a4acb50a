// SPDX-License-Identifier: GPL-2.0
/* wake.cocci must report each function named bad_*, and no other. */

static void *bad_read(struct tun_file *tfile)
{
	return ptr_ring_consume(&tfile->tx_ring);
}

static void bad_alias(struct tun_file *tfile)
{
	struct ptr_ring *ring = &tfile->tx_ring;

	__ptr_ring_discard_one(ring);
}

static void *bad_count_without_check(struct tun_file *tfile)
{
	void *ptr = __ptr_ring_consume(&tfile->tx_ring);

	tun_wake_due(tfile, 1);
	return ptr;
}

static void *bad_check_before_taking(struct tun_file *tfile)
{
	if (tun_wake_due(tfile, 1))
		tun_wake_check(tfile);
	return __ptr_ring_consume(&tfile->tx_ring);
}

static int bad_vhost(struct vhost_net_virtqueue *nvq, void **batch)
{
	return ptr_ring_consume_batched(nvq->rx_ring, batch, 64);
}

static int bad_vhost_branch(struct vhost_net_virtqueue *nvq, void **batch)
{
	int n;

	if (nvq->rx_tun)
		n = ptr_ring_consume_batched(nvq->rx_ring, batch, 64);
	else
		n = ptr_ring_consume_batched(nvq->rx_ring, batch, 32);
	return n;
}

static void *good_read(struct tun_file *tfile)
{
	void *ptr;
	bool due;

	ptr = __ptr_ring_consume(&tfile->tx_ring);
	due = ptr && tun_wake_due(tfile, 1);
	if (due)
		tun_wake_check(tfile);
	return ptr;
}

static int good_vhost(struct vhost_net_virtqueue *nvq, void **batch)
{
	int n;

	if (nvq->rx_tun)
		n = tun_consume_batched(nvq->rx_tun, batch, 64);
	else
		n = ptr_ring_consume_batched(nvq->rx_ring, batch, 64);
	return n;
}

static int good_macvtap(struct vhost_net_virtqueue *nvq, void **batch)
{
	int n = 0;

	if (!nvq->rx_tun)
		n = ptr_ring_consume_batched(nvq->rx_ring, batch, 64);
	return n;
}

static void *good_as_upstream(struct tun_struct *tun, struct tun_file *tfile)
{
	void *ptr = __ptr_ring_consume(&tfile->tx_ring);

	if (ptr)
		__tun_wake_queue(tun, tfile, 1);
	return ptr;
}

static void tun_queue_purge(struct tun_file *tfile)
{
	void *ptr;

	while ((ptr = ptr_ring_consume(&tfile->tx_ring)) != NULL)
		tun_ptr_free(ptr);
}
