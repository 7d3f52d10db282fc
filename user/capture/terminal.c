// SPDX-License-Identifier: GPL-2.0
#include "capture/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

void terminal_open(struct terminal *terminal)
{
	struct termios raw;

	terminal->raw = !tcgetattr(STDIN_FILENO, &terminal->saved);
	if (!terminal->raw)
		return;
	raw = terminal->saved;
	raw.c_lflag &= ~(ICANON | ECHO);
	raw.c_cc[VMIN] = 0;
	raw.c_cc[VTIME] = 0;
	/* A stopped reader would leave the rings to overflow, and the shell with no echo. */
	raw.c_cc[VSUSP] = _POSIX_VDISABLE;
	raw.c_cc[VQUIT] = _POSIX_VDISABLE;
	tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

void terminal_close(struct terminal *terminal)
{
	if (terminal->raw)
		tcsetattr(STDIN_FILENO, TCSANOW, &terminal->saved);
	terminal->raw = false;
}

char terminal_key(const struct terminal *terminal)
{
	char key;

	return terminal->raw && read(STDIN_FILENO, &key, 1) == 1 ? key : 0;
}

void terminal_size(unsigned int *columns, unsigned int *rows)
{
	struct winsize size = {};

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	*columns = size.ws_col ?: 80;
	*rows = size.ws_row ?: 24;
}
