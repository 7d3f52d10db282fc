/* SPDX-License-Identifier: GPL-2.0 */
/* A boot loader that starts at EL2, and runs the zImage behind it in AArch32. */

#define SCTLR_RESET		0x00c50078
#define SPSR_SVC_MASKED		0x1d3
#define CNTHCTL_EL1_ACCESS	3

	mov	x2, x0			// the device tree
	mov	x0, #0
	mov	x1, #-1			// no machine number
	msr	hcr_el2, xzr
	msr	cntvoff_el2, xzr
	mov	x3, #CNTHCTL_EL1_ACCESS
	msr	cnthctl_el2, x3
	ldr	x3, =SCTLR_RESET
	msr	sctlr_el1, x3
	mov	x3, #SPSR_SVC_MASKED
	msr	spsr_el2, x3
	adr	x3, kernel
	msr	elr_el2, x3
	eret

	.ltorg
	.balign	4096
kernel:
