// SPDX-License-Identifier: GPL-2.0
/* An emulated board gathers no entropy, and on an old kernel getrandom() would wait for ever. */
#include <fcntl.h>
#include <linux/random.h>
#include <sys/ioctl.h>

#define SEED_WORDS 64

int main(void)
{
	struct {
		int bits, bytes;
		__u32 words[SEED_WORDS];
	} seed = { 32 * SEED_WORDS, 4 * SEED_WORDS };

	return ioctl(open("/dev/urandom", O_WRONLY), RNDADDENTROPY, &seed) < 0;
}
