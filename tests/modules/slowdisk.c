// SPDX-License-Identifier: GPL-2.0
/* /dev/slow0: a disk in RAM, each of whose requests takes the parameter 'request_us'. */
#include <linux/blk-mq.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

/* Disks are made in this way since Linux 6.11. */
#if defined(CONFIG_BLOCK) && defined(BLK_FEAT_WRITE_CACHE)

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
		if (rq_data_dir(data->rq) == WRITE)
			memcpy_from_bvec(at, &piece);
		else
			memcpy_to_bvec(&piece, at);
		at += piece.bv_len;
	}
	in_hand = data->rq;
	hrtimer_start(&timer, (u64)READ_ONCE(request_us) * NSEC_PER_USEC, HRTIMER_MODE_REL);
	return BLK_STS_OK;
}

static const struct blk_mq_ops queue_ops = { .queue_rq = slowdisk_take };
static const struct block_device_operations disk_ops = { .owner = THIS_MODULE };
static struct blk_mq_tag_set tags;

static int __init slowdisk_init(void)
{
	int err = -ENOMEM;

	contents = vzalloc(DISK_BYTES);
	if (!contents || blk_mq_alloc_sq_tag_set(&tags, &queue_ops, 1, BLK_MQ_F_NO_SCHED))
		goto no_tags;
	disk = blk_mq_alloc_disk(&tags, NULL, NULL);
	if (IS_ERR(disk))
		goto no_disk;
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	timer.function = slowdisk_done;
	disk->fops = &disk_ops;
	strscpy(disk->disk_name, "slow0");
	set_capacity(disk, DISK_BYTES >> SECTOR_SHIFT);
	err = add_disk(disk);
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
	put_disk(disk);
	blk_mq_free_tag_set(&tags);
	vfree(contents);
}
module_exit(slowdisk_exit);

#endif

MODULE_DESCRIPTION("A slow disk");
MODULE_LICENSE("GPL");
