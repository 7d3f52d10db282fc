// SPDX-License-Identifier: GPL-2.0
#include "symbols/demangle.h"

#include <stdlib.h>
#include <string.h>

#include "support/elf_fixture.h"

static void expect_name(const char *name, enum demangle_style style, const char *expected)
{
	char *text = demangle_name(name, style);

	assert_string_equal(text, expected);
	free(text);
}

static void parameters_are_optional(void **state UNUSED)
{
	expect_name("_ZNK2ui6widgetIiE4drawEi", DEMANGLE_SHORT, "ui::widget<int>::draw");
	expect_name("_ZNK2ui6widgetIiE4drawEi", DEMANGLE_PARAMETERS,
		    "ui::widget<int>::draw(int) const");
}

static void stubs_and_clones(void **state UNUSED)
{
	expect_name("_Znwm@plt", DEMANGLE_SHORT, "operator new@plt");
	expect_name("_Z4spini.cold", DEMANGLE_SHORT, "spin");
}

static void other_names_are_unchanged(void **state UNUSED)
{
	expect_name("main", DEMANGLE_SHORT, "main");
	expect_name("i", DEMANGLE_PARAMETERS, "i");
	expect_name("", DEMANGLE_SHORT, "");
	expect_name("_ZN99short", DEMANGLE_SHORT, "_ZN99short");
}

static void deep_nesting_is_unchanged(void **state UNUSED)
{
	static char name[1 << 20] = "_Z1f";

	memset(name + 4, 'P', sizeof(name) - 6);
	name[sizeof(name) - 2] = 'i';
	expect_name(name, DEMANGLE_PARAMETERS, name);
}

/* Each argument is a pair of the one before: 2^34 words in all. */
static void doubling_append(char *name)
{
	for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
		sprintf(name + strlen(name), "S0_IS%c_S%c_E", *digit, *digit);
}

static void exponential_name_is_unchanged(void **state UNUSED)
{
	char name[1024] = "_Z1fI1pIiiE";

	doubling_append(name);
	strcat(name, "Evv");
	expect_name(name, DEMANGLE_SHORT, name);
}

/* The library searches a pack expansion's whole tree before it prints any of it. */
static void exponential_pack_is_unchanged(void **state UNUSED)
{
	char name[1024] = "_Z1fIDp1qI1pIiiE";

	for (const char *digit = "23456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
		sprintf(name + strlen(name), "S1_IS%c_S%c_E", *digit, *digit);
	strcat(name, "EEvv");
	expect_name(name, DEMANGLE_SHORT, name);
}

static void rust_names(void **state UNUSED)
{
	expect_name("_ZN49_$LT$gw..Frame$LT$T$GT$$u20$as$u20$gw..Decode$GT$6decode17h0123456789abcdefE",
		    DEMANGLE_SHORT, "<gw::Frame<T> as gw::Decode>::decode");
	expect_name("_ZN2gw4main17h0123456789abcdefE.llvm.1234", DEMANGLE_SHORT, "gw::main");
	expect_name("_RINvCs1a2b_2gw4sendhE", DEMANGLE_SHORT, "gw::send::<u8>");
	expect_name("_RNvCsFG1a2b_2gw6DGRAMs", DEMANGLE_SHORT, "gw::DGRAMs");
	expect_name("_RNvC", DEMANGLE_SHORT, "_RNvC");
	expect_name("_R", DEMANGLE_SHORT, "_R");
}

/* The crate that made the instance is parsed but not printed, and here binds 62^10 lifetimes. */
static void endless_binder_is_unchanged(void **state UNUSED)
{
	const char *name = "_RNvC2gw4mainINvC2gw1fFGZZZZZZZZZZ_EuE";

	expect_name(name, DEMANGLE_SHORT, name);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parameters_are_optional),
		cmocka_unit_test(stubs_and_clones),
		cmocka_unit_test(other_names_are_unchanged),
		cmocka_unit_test(rust_names),
		cmocka_unit_test(endless_binder_is_unchanged),
		cmocka_unit_test(deep_nesting_is_unchanged),
		cmocka_unit_test(exponential_name_is_unchanged),
		cmocka_unit_test(exponential_pack_is_unchanged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
