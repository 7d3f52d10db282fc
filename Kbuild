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
# A hook that ends in a call then needs no frame. Stacks leave out the module's frames anyway.
ccflags-y += -foptimize-sibling-calls
# Nobody traces the tracer. Kernels before 5.4 know an object by its last name alone.
CFLAGS_REMOVE_kmod/build_all.o := $(CC_FLAGS_FTRACE)
CFLAGS_REMOVE_build_all.o := $(CC_FLAGS_FTRACE)
