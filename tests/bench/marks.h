/* SPDX-License-Identifier: GPL-2.0 */
/* Two unallocated A64 hints, so NOPs, with which the load tells the plugin when to count. */
#ifndef BENCH_MARKS_H
#define BENCH_MARKS_H

#define MARK_BEGIN	0xd5032fdf	/* hint #126 */
#define MARK_END	0xd5032fff	/* hint #127 */

#endif
