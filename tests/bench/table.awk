# SPDX-License-Identifier: GPL-2.0
# Prints the figures that were measured, and fails if one misses its target.

# A figure that is given several times stands for their median.
{
	for (at = ++count[$1]; at > 1 && runs[$1, at - 1] > $2 + 0; at--)
		runs[$1, at] = runs[$1, at - 1]
	runs[$1, at] = $2 + 0
	f[$1] = runs[$1, int((count[$1] + 1) / 2)]
}
$1 ~ /^view\..*\.usual\.ms$/ && count[$1] == 1 { split($1, words, "."); views[nr_views++] = words[2] }

function number(value) {
	return sprintf(value >= 100 || value == int(value) ? "%.0f" : value >= 10 ? "%.1f" : "%.2f", value)
}

function cell(name) {
	return name in f ? number(f[name]) : ""
}

function range(name) {
	if (count[name] < 2 || runs[name, 1] == runs[name, count[name]])
		return ""
	return "  (" number(runs[name, 1]) " to " number(runs[name, count[name]]) ")"
}

function title(text, a, b, c) {
	heading = sprintf("\n%-35s %8s %8s %7s", text, a, b, c)
}

function line(label, a, b, c, verdict,	text) {
	text = sprintf("  %-33s %8s %8s %7s  %s", label, a, b, c, verdict)
	sub(/ +$/, "", text)
	sub(/ +$/, "", heading)
	if (heading)
		print heading
	heading = ""
	print text
}

function judge(target, good) {
	targets++
	missed += !good
	return sprintf("%-9s %s", target, good ? "met" : "MISSED")
}

# Ours beside a peer's; with a factor, the peer's must be that many times ours.
function versus(label, ours, peer, factor) {
	if (ours in f)
		line(label, cell(ours), cell(peer), sprintf("%.2fx", f[peer] / f[ours]),
		     (factor ? judge(factor "x", f[peer] >= factor * f[ours]) : "") range(ours) range(peer))
}

function at_most(label, ours, limit, peer) {
	if (ours in f)
		line(label, cell(ours), cell(peer), "", judge("<= " limit, f[ours] <= limit) range(ours))
}

# Where a target was proved out of reach, ours may be so many times the floor that proves it.
function near_floor(label, ours, floor, factor) {
	if (ours in f)
		line(label, cell(ours), cell(floor), sprintf("%.2fx", f[ours] / f[floor]),
		     judge("<= " factor "x", f[ours] <= factor * f[floor]) range(ours) range(floor))
}

function plain(label, a, b, c) {
	if (a in f)
		line(label, cell(a), cell(b), cell(c), range(a) range(b))
}

function show_hooks() {
	title("Instructions an event", "pmuread", "ftrace", "ratio")
	versus("switch, tracepoint", "switches.tracepoint.full", "switches.ftrace", 6)
	versus("switch, perf source", "switches.perf.full", "switches.ftrace")
	versus("IRQ, tracepoint", "irqs.tracepoint.full", "irqs.ftrace", 5)
	versus("IRQ, wrap", "irqs.wrap.full", "irqs.ftrace", 5)
	title("Instructions an event", "pmuread", "perf", "ratio")
	versus("switch, tracepoint", "switches.tracepoint.full", "switches.perf")
	versus("IRQ, tracepoint", "irqs.tracepoint.full", "irqs.perf")
	versus("sample, direct PMU", "sample.pmu.handed", "sample.perf", 3)
	versus("  with a stack", "stack.pmu.handed", "stack.perf", 2.5)
	versus("sample, perf source", "sample.via_perf", "sample.perf")
	versus("  with a stack", "stack.via_perf", "stack.perf")
	versus("sample, timer source", "sample.timer", "sample.perf")
	versus("  with a stack", "stack.timer", "stack.perf")
	title("The same where no peer runs (bare)", "pmuread")
	plain("IRQ, wrap", "irqs.wrap.bare")
	plain("sample, direct PMU", "sample.pmu.bare")
	plain("  with a stack", "stack.pmu.bare")
	title("Instructions in the hook", "pmuread")
	at_most("a switch", "switches.tracepoint.full", 160)
	at_most("an IRQ", "irqs.tracepoint.full", 240)
	at_most("a sample", "sample.pmu.handed", 620)
	at_most("  with a stack", "stack.pmu.handed", 900)
	title("Ring bytes", "pmuread", "ftrace")
	at_most("an IRQ", "irqs.ring.pmuread", 16, "irqs.ring.ftrace")
	at_most("a switch", "switches.ring.pmuread", 16, "switches.ring.ftrace")
}

function show_files(label, ours, perf) {
	versus(label, ours ".bytes", perf ".bytes", 10)
	versus("  beside perf record -z", ours ".bytes", perf "_z.bytes", 1)
}

function show_latency(guest,	end) {
	end = "." guest ".percent"
	title("Percent of a CPU, on " guest, "pmuread", "cyclict.")
	at_most("latency", "latency" end, 1, "cyclictest" end)
	at_most("watch", "watch" end, 1, "cyclictest" end)
	at_most("latency --threshold 2ms", "latency_2ms" end, 0.3, "cyclictest_2ms" end)
	at_most("watch --threshold 2ms", "watch_2ms" end, 0.3, "cyclictest_2ms" end)
	at_most("latency, with no spare timer", "latency_hrtimer" end, 2, "cyclictest" end)
	plain("latency -o: each response in full", "latency_whole" end, "cyclictest" end)
}

function show_whole() {
	title("Whole cost, " cell("whole.rate") " events a second", "pmuread", "peer", "ratio")
	versus("instructions an event: trace-cmd", "whole.pmuread", "whole.tracecmd", 2)
	versus("instructions an event: perf", "whole.pmuread", "whole.perf", 2)
	versus("percent with samples: perf", "default.handed.percent", "default.perf.percent", 2.2)
	title("Percent of a CPU", "measured", "by info")
	plain("IRQs and switches", "whole.pmuread.percent", "whole.pmuread.estimate")
	plain("  by trace-cmd", "whole.tracecmd.percent")
	plain("  by perf", "whole.perf.percent")
	plain("  by perf record -z", "whole.perf_z.percent")
	plain("with samples, direct PMU", "default.handed.percent", "default.handed.estimate")
	plain("  on bare", "default.bare.percent", "default.bare.estimate")
	plain("  perf source", "default.full.percent", "default.full.estimate")
	plain("  by perf", "default.perf.percent")
	show_latency("bare")
	show_latency("handed")
	show_latency("full")
	show_latency("debian-rt")
	title("The same, beside rtla timerlat", "pmuread", "rtla", "ratio")
	versus("latency", "latency.debian-rt.percent", "rtla.debian-rt.percent", 1)
	versus("watch", "watch.debian-rt.percent", "rtla.debian-rt.percent", 1)
	versus("latency --threshold 2ms", "latency_2ms.debian-rt.percent", "rtla_2ms.debian-rt.percent", 1)
	versus("watch --threshold 2ms", "watch_2ms.debian-rt.percent", "rtla_2ms.debian-rt.percent", 1)
	title("File bytes an event", "pmuread", "perf", "ratio")
	show_files("IRQs and switches", "whole.pmuread", "whole.perf")
	show_files("with samples", "default.full", "default.perf")
	show_files("samples with stacks", "stacks.pmuread", "stacks.perf")
}

function show_footprint() {
	title("Instructions with IRQs off, longest", "pmuread")
	at_most("default events", "masked.default", 5000)
	at_most("-g, 64 + 64 frames", "masked.stacks", 5000)
	at_most("  on IRQs and switches too", "masked.everywhere", 5000)
	at_most("--call-graph dwarf,4096", "masked.dwarf_half", 5000)
	at_most("--call-graph dwarf", "masked.dwarf", 5000)
	if ("masked.dwarf_least" in f)
		f["masked.dwarf_floor"] = f["masked.dwarf_least"] + 16384 / 16 * 3
	title("The same, with 16 KiB to copy", "pmuread", "floor", "ratio")
	near_floor("--call-graph dwarf,16384", "masked.dwarf_most", "masked.dwarf_floor", 1.15)
	if ("size.module" in f) {
		f["size.pmuread"] /= 1024
		f["size.module"] /= 1024
		f["size.module.bare"] /= 1024
	}
	title("KiB", "pmuread", "perf")
	at_most("static arm64 program, stripped", "size.pmuread", 640)
	at_most("module for bare, stripped", "size.module.bare", 192)
	at_most("module for full, stripped", "size.module", 192)
	at_most("memory, recording 4 CPUs", "memory", int(3e6 / 1024), "memory.perf")
	at_most("  percent more at 20 s than 4 s", "memory.growth", 5)
}

function show_load() {
	title("With 256 KiB, and no loss", "pmuread", "trace-cmd", "perf")
	plain("events a second", "rate.pmuread", "rate.tracecmd", "rate.perf")
	title("cyclictest, ns", "worst", "mean")
	plain("nothing recording", "cyclictest.none.max", "cyclictest.none.mean")
	plain("pmuread", "cyclictest.pmuread.max", "cyclictest.pmuread.mean")
	plain("pmuread latency", "cyclictest.latency.max", "cyclictest.latency.mean")
	plain("trace-cmd", "cyclictest.tracecmd.max", "cyclictest.tracecmd.mean")
	plain("perf", "cyclictest.perf.max", "cyclictest.perf.mean")
	if ("cyclictest.latency.mean" in f)
		f["response.growth"] = f["cyclictest.latency.mean"] - f["cyclictest.none.mean"]
	at_most("what latency adds to the mean", "response.growth", 5000)
}

function show_views(	i, name) {
	title("report, a million stacks", "pmuread", "perf", "ratio")
	versus("flat: CPU ms", "flat.pmuread.ms", "flat.perf.ms", 1)
	versus("flat: KiB", "flat.pmuread.kib", "flat.perf.kib", 2)
	versus("call trees: CPU ms", "trees.pmuread.ms", "trees.perf.ms", 5)
	versus("call trees: KiB", "trees.pmuread.kib", "trees.perf.kib", 2)
	title("The same, beside zlib alone", "pmuread", "floor", "ratio")
	near_floor("flat: CPU ms", "flat.pmuread.ms", "flat.floor.ms", 4)
	title("Views", "5 s", "50 s", "growth")
	for (i = 0; i < nr_views; i++) {
		name = "view." views[i]
		gsub(/_/, " ", views[i])
		growth(views[i] ": CPU ms", name ".usual.ms", name ".tenfold.ms")
		growth(views[i] ": KiB", name ".usual.kib", name ".tenfold.kib")
	}
}

function growth(label, usual, tenfold) {
	line(label, cell(usual), cell(tenfold), sprintf("%.2fx", f[tenfold] / f[usual]), "")
}

END {
	show_hooks()
	show_whole()
	show_footprint()
	show_load()
	show_views()
	printf "\n%d of %d targets met\n", targets - missed, targets
	exit missed > 0
}
