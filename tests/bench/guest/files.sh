# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154,SC2086
# The bytes that a sample with its stack takes in a file, symbols included.

LOAD='load tree 5000'
SAMPLES='-e cycles -c 250000 -g'

run pmuread pmuread -o /tmp/data -a $SAMPLES -- $LOAD
all_kept pmuread 19000
figure stacks.pmuread.bytes "$(file_bytes) / $kept"

run perf $PERF $SAMPLES -- $LOAD
all_kept perf 19000
figure stacks.perf.bytes "$(file_bytes) / $kept"

run perf_z $PERF -z $SAMPLES -- $LOAD
all_kept perf 19000
figure stacks.perf_z.bytes "$(file_bytes) / $kept"
