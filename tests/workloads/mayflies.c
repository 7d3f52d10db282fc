// SPDX-License-Identifier: GPL-2.0
/* mayflies COUNT: so many threads, one after another, each with a name of its own. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

static void *live(void *name)
{
	prctl(PR_SET_NAME, name);
	return NULL;
}

int main(int argc, char **argv)
{
	for (long left = argc > 1 ? atol(argv[1]) : 0; left; left--) {
		pthread_t thread;
		char name[24];

		snprintf(name, sizeof(name), "job-%ld", left);
		if (pthread_create(&thread, NULL, live, name) || pthread_join(thread, NULL))
			return 1;
	}
	return 0;
}
