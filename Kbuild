# SPDX-License-Identifier: GPL-2.0
obj-m := armpmu_prof.o
armpmu_prof-y := kmod/build_all.o

apmu_kmod := $(src)/kmod
include $(apmu_kmod)/compat/features.mk
ccflags-y += -D'pr_fmt(format)=KBUILD_MODNAME ": " format'

# The module exports nothing, so its own calls need no symbols and no relocations.
ccflags-y += $(call cc-option,-fwhole-program)
# Blocks are then not duplicated to save a jump.
ccflags-y += $(call cc-option,-freorder-blocks-algorithm=simple)
# Unmerged, a function's strings are reached from one address, which needs fewer relocations.
ccflags-y += $(call cc-option,-fno-merge-constants)
