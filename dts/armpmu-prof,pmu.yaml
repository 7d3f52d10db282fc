# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
%YAML 1.2
---
$id: http://devicetree.org/schemas/arm/armpmu-prof,pmu.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Arm PMU reserved for armpmu_prof

maintainers:
  - armpmu_prof maintainers <maintainers@armpmu-prof.invalid>

description:
  The PMU of the CPU cores, wired as in arm/pmu.yaml, under a name that the
  kernel's own driver does not match.

properties:
  compatible:
    const: armpmu-prof,pmu

  interrupts:
    description: One per-CPU interrupt, or one interrupt for each core.
    minItems: 1
    maxItems: 64

  interrupt-affinity:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    items:
      maxItems: 1
    description:
      The core of each interrupt. Without it they are in the order of the CPUs.

required:
  - compatible
  - interrupts

additionalProperties: false
...
