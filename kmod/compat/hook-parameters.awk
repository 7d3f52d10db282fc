# SPDX-License-Identifier: GPL-2.0
# Reads the kernel's headers of trace events. For each that the module hooks, prints a
# compiler flag that defines APMU_PARAMETERS_<event> as those of its TP_PROTO.
BEGIN {
	split("irq_handler_entry irq_handler_exit softirq_entry softirq_exit softirq_raise " \
	      "sched_switch sched_waking sched_wakeup sched_migrate_task sys_enter sys_exit " \
	      "hrtimer_expire_entry contention_begin contention_end " \
	      "workqueue_queue_work workqueue_execute_start workqueue_execute_end " \
	      "block_rq_complete block_bio_complete mm_filemap_add_to_page_cache " \
	      "mm_vmscan_direct_reclaim_begin mm_vmscan_direct_reclaim_end " \
	      "mm_vmscan_memcg_reclaim_begin mm_vmscan_memcg_reclaim_end", names)
	for (i in names)
		wanted[names[i]] = 1
}

/^(TRACE|DEFINE)_EVENT[A-Z_]*\(/ {
	text = ""
	reading = 1
}

reading {
	text = text " " $0
}

reading && /TP_ARGS/ {
	reading = 0
	gsub(/[ \t]+/, " ", text)
	split(text, words, /[(,] ?/)
	name = text ~ /^ DEFINE/ ? words[3] : words[2]
	sub(/.*TP_PROTO ?\(/, "", text)
	sub(/\) ?, ?TP_ARGS.*/, "", text)
	if (wanted[name]-- == 1)
		printf "-D'APMU_PARAMETERS_%s=%s'\n", name, text
}
