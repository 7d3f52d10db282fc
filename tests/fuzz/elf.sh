# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
sources=$TOP/tests/fixtures/symbols
flags=(-O1 -shared -fPIC -nostdlib "-Wl,-z,max-page-size=16,-z,common-page-size=16")
aarch64-linux-gnu-gcc "${flags[@]}" "$sources"/{program.c,labels.S,widget.cc} -o whole
aarch64-linux-gnu-gcc "${flags[@]}" -g "$sources/program.c" -o dwarf
aarch64-linux-gnu-objcopy --strip-all --add-gnu-debuglink=dwarf whole stripped
head -c -1000 stripped >sectionless
clang --target=armv7a-linux-gnueabihf -fuse-ld=lld "${flags[@]}" "$sources/thumb.c" -o thumb
