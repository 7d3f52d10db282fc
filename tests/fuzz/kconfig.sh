# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
cp "$TOP/tests/fixtures/gateway.config" config
gzip <config >config.gz
sed 's/ARM64/ARM/; s/$/\r/' config >arm
