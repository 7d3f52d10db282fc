// SPDX-License-Identifier: GPL-2.0
/* misnamed NAME...: under each name in turn, works in functions with awkward names. */
#include <sys/prctl.h>
#include <unistd.h>

static volatile unsigned int sink;

/* The build gives these their real names; see misnamed.mk. */
#define SPIN(name, rounds)					\
	static __attribute__((noipa)) void name(void)		\
	{							\
		for (int i = 0; i < (rounds); i++)		\
			sink++;					\
	}

SPIN(spin_markup, 400000)
SPIN(spin_formula, 300000)
SPIN(spin_codes, 200000)

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		prctl(PR_SET_NAME, argv[i]);
		usleep(1000);
		spin_markup();
		spin_formula();
		spin_codes();
	}
	return 0;
}
