# SPDX-License-Identifier: GPL-2.0
# Tasks, functions and an IRQ with awkward names stay text in every view and format.
# guest: bare
load_module
insmod radio.ko 'name==1+1<img>'
cd "$tmp" || fail "no folder"
pmuread -a -g -o - -- chrt -f 70 renamed '</script><b>' "\"q\",'q'\\" '=1+1' 'a;b 7' \
	"$(printf '\033[2J\377\n#')" | tee t.bin | pmuread report -i - >piped.txt
expect_eq "record -o - | report -i -" "$(cat piped.txt)" "$(pmuread report -i t.bin)"
pmuread watch -i t.bin -o spikes.bin --metrics t.prom >watch.txt
cp t.bin t.prom piped.txt watch.txt /out
