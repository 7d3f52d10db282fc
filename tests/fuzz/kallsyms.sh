# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
printf '%s\r\n' '# cat /proc/kallsyms' 'ffff800010000000 T _stext' 'ffff800010000100 T schedule' \
	'ffff800010000100 W alias' 'ffff800010000400 t $x' 'ffff800010002000 T _etext' \
	$'ffff800008000000 t probe\t[radio]' '                 U missing' >kallsyms
printf '%s\n' '00000010 A size' 'c0008000 T _text' 'c0008100 t .L1' 'c0009000 D data' >System.map
