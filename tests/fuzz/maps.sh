# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
printf '\0\10\20\0\1\30\20\4\2\14\20\1\3' >overlap
