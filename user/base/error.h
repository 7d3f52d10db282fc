/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

/* The values are the program's exit statuses. */
enum error_kind {
	ERROR_FAILURE = 1,
	ERROR_USAGE = 2,
	ERROR_LIMIT = 3,
	ERROR_UNDECIDED = 4,
};

/* A function that can fail returns one of these, or NULL. The caller owns it. */
struct error {
	enum error_kind kind;
	int code;		/* the errno behind it, or 0 */
	char *cause;
	char *fix;		/* may be NULL */
};

#define ERROR_PRINTF(n) __attribute__((format(printf, n, (n) + 1), returns_nonnull))

struct error *error_new(const char *format, ...) ERROR_PRINTF(1);
struct error *error_usage(const char *format, ...) ERROR_PRINTF(1);

/* The cause ends with ": " and the text of @code. */
struct error *error_errno(int code, const char *format, ...) ERROR_PRINTF(2);

/* Sets the cure, and returns @err. */
struct error *error_fix(struct error *err, const char *format, ...) ERROR_PRINTF(2);

/* Returns @first if there is one, freeing @second; else @second. */
struct error *error_first(struct error *first, struct error *second);

void error_free(struct error *err);

#endif
