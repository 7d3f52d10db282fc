# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
sources=$TOP/tests/fixtures/symbols
flags=(-O1 -shared -fPIC -nostdlib "-Wl,-z,max-page-size=16,-z,common-page-size=16")
aarch64-linux-gnu-gcc "${flags[@]}" "$sources"/{program.c,labels.S,widget.cc} -o whole
aarch64-linux-gnu-gcc "${flags[@]}" -g "$sources/program.c" -o dwarf
aarch64-linux-gnu-objcopy --strip-all --add-gnu-debuglink=dwarf whole stripped
head -c -1000 stripped >sectionless
clang --target=armv7a-linux-gnueabihf -fuse-ld=lld "${flags[@]}" "$sources/thumb.c" -o thumb

# A table in Go's oldest form, of one function that spans the file.
arm-linux-gnueabihf-gcc "${flags[@]}" -s -x assembler - -o go <<'END'
	.text
	.fill 16, 4, 0xebfffffe
	.section .gopclntab, "a"
top:	.word 0xfffffffb, 0x04040000, 1, 4, record - top, 0x1000, files - top
record:	.word 4, name - top, 0, 0, steps - top, steps - top, steps - top
files:	.word 2, name - top
steps:	.byte 2, 1, 8, 0xff, 0x7f, 0
name:	.asciz "main.main"
END
