# SPDX-License-Identifier: GPL-2.0
# With musl it is a ninth of the size, and all workloads must fit the smallest guest.
radiod_CC = $(CC)
