# SPDX-License-Identifier: GPL-2.0
# No compiler takes these names, so they are put in afterwards.
WORKLOADS += $(OUT)/workloads/renamed

$(OUT)/workloads/renamed: $(OUT)/workloads/misnamed tests/workloads/misnamed.mk
	$(call show,OBJCOPY) $(STATIC_CROSS)objcopy $< $@ \
		--redefine-sym 'spin_markup=</script><img src=x onerror=alert(1)>]]>&"' \
		--redefine-sym "spin_formula==1+1,a;b 7" \
		--redefine-sym "spin_codes=$$(printf '\033[2J\377\n\\')"
