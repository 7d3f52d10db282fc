# SPDX-License-Identifier: GPL-2.0
# Programs have whole stacks on a 32-bit kernel.
# slow
. tests/lib/callers.sh

callers_build gcc-thumb arm-linux-gnueabihf-gcc -mthumb
callers_build clang-arm clang --target=arm-linux-gnueabihf -march=armv7-a -marm
callers_record armv7
expect_all_callers
