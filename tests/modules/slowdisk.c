// SPDX-License-Identifier: GPL-2.0
/* /dev/slow0: a disk in RAM, each of whose requests takes the parameter 'request_us'. */
#include <linux/blk-mq.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#ifdef CONFIG_BLOCK

#define DISK_BYTES (1 << 20)

static unsigned int request_us = 10;
module_param(request_us, uint, 0644);
MODULE_PARM_DESC(request_us, "The time that a request takes");

static u8 *contents;
static struct gendisk *disk;
static struct hrtimer timer;
static struct request *in_hand;

static enum hrtimer_restart slowdisk_done(struct hrtimer *unused)
{
	blk_mq_end_request(in_hand, BLK_STS_OK);
	return HRTIMER_NORESTART;
}

static blk_status_t slowdisk_take(struct blk_mq_hw_ctx *context, const struct blk_mq_queue_data *data)
{
	u8 *at = contents + (blk_rq_pos(data->rq) << SECTOR_SHIFT);
	struct req_iterator iterator;
	struct bio_vec piece;

	blk_mq_start_request(data->rq);
	rq_for_each_segment(piece, data->rq, iterator) {
		void *page = page_address(piece.bv_page) + piece.bv_offset;

		if (rq_data_dir(data->rq) == WRITE)
			memcpy(at, page, piece.bv_len);
		else
			memcpy(page, at, piece.bv_len);
		at += piece.bv_len;
	}
	in_hand = data->rq;
	hrtimer_start(&timer, (u64)READ_ONCE(request_us) * NSEC_PER_USEC, HRTIMER_MODE_REL);
	return BLK_STS_OK;
}

static const struct blk_mq_ops queue_ops = { .queue_rq = slowdisk_take };
static const struct block_device_operations disk_ops = { .owner = THIS_MODULE };
static struct blk_mq_tag_set tags = {
	.ops = &queue_ops, .nr_hw_queues = 1, .queue_depth = 1, .numa_node = NUMA_NO_NODE,
	.flags = BLK_MQ_F_NO_SCHED,
};

#if defined(BLK_FEAT_WRITE_CACHE)	/* since Linux 6.11 */
#define slowdisk_alloc()	blk_mq_alloc_disk(&tags, NULL, NULL)
#define slowdisk_add		add_disk
#elif defined(blk_mq_alloc_disk)	/* since 5.14 */
#define slowdisk_alloc()	blk_mq_alloc_disk(&tags, NULL)
#define slowdisk_add		add_disk
#else
static struct gendisk *slowdisk_alloc(void)
{
	struct gendisk *new = alloc_disk(0);

	if (!new)
		return ERR_PTR(-ENOMEM);
	new->flags |= GENHD_FL_EXT_DEVT;
	new->queue = blk_mq_init_queue(&tags);
	return IS_ERR(new->queue) ? ERR_CAST(new->queue) : new;
}

static int slowdisk_add(struct gendisk *new)
{
	add_disk(new);
	return 0;
}
#endif

static int __init slowdisk_init(void)
{
	int err = -ENOMEM;

	contents = vzalloc(DISK_BYTES);
	if (!contents || blk_mq_alloc_tag_set(&tags))
		goto no_tags;
	disk = slowdisk_alloc();
	if (IS_ERR(disk))
		goto no_disk;
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	timer.function = slowdisk_done;
	disk->fops = &disk_ops;
	strscpy(disk->disk_name, "slow0", sizeof(disk->disk_name));
	set_capacity(disk, DISK_BYTES >> SECTOR_SHIFT);
	err = slowdisk_add(disk);
	if (!err)
		return 0;
	put_disk(disk);
no_disk:
	blk_mq_free_tag_set(&tags);
no_tags:
	vfree(contents);
	return err;
}
module_init(slowdisk_init);

static void __exit slowdisk_exit(void)
{
	del_gendisk(disk);
	hrtimer_cancel(&timer);
#ifndef blk_mq_alloc_disk
	blk_cleanup_queue(disk->queue);
#endif
	put_disk(disk);
	blk_mq_free_tag_set(&tags);
	vfree(contents);
}
module_exit(slowdisk_exit);

#endif

MODULE_DESCRIPTION("A slow disk");
MODULE_LICENSE("GPL");
