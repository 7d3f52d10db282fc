// SPDX-License-Identifier: GPL-2.0
#include "base/wildcard.h"

#include <string.h>

/* Returns what follows the pattern's first element, or NULL if @byte does not match it. */
static const char *wildcard_step(const char *pattern, unsigned char byte)
{
	bool negated = *pattern == '[' && (pattern[1] == '!' || pattern[1] == '^'), found = false;
	const char *set = pattern + (*pattern == '[') + negated;
	const char *end = *pattern == '[' && *set ? strchr(set + 1, ']') : NULL;

	if (*pattern == '?')
		return pattern + 1;
	if (!end) {
		pattern += *pattern == '\\' && pattern[1];
		return (unsigned char)*pattern == byte ? pattern + 1 : NULL;
	}
	for (; set < end; set++) {
		unsigned char low = *set;

		set += set[1] == '-' && set + 2 < end ? 2 : 0;
		found |= byte >= low && byte <= (unsigned char)*set;
	}
	return found != negated ? end + 1 : NULL;
}

static bool wildcard_is_plain(char byte)
{
	return byte != '*' && byte != '?' && byte != '[' && byte != '\\';
}

/* Where in @text the pattern can next begin to match; perhaps its end. */
static const char *wildcard_seek(const char *pattern, const char *text)
{
	if (wildcard_is_plain(*pattern))
		while (*text && *text != *pattern)
			text++;
	return text;
}

bool wildcard_matches(const char *pattern, const char *text)
{
	/* Only the last star ever needs to take more. */
	const char *after_star = NULL, *retry = NULL;

	while (*text || *pattern == '*') {
		if (*pattern == '*') {
			after_star = ++pattern;
			retry = wildcard_seek(pattern, text);
			text = retry;
			continue;
		}
		pattern = wildcard_step(pattern, *text++);
		if (pattern)
			continue;
		if (!after_star)
			return false;
		pattern = after_star;
		retry = wildcard_seek(pattern, retry + 1);
		text = retry;
	}
	return !*pattern;
}

/* Most patterns of a list fail at their first letter. */
static bool wildcard_may_match(const char *pattern, const char *text)
{
	return *pattern == *text || !wildcard_is_plain(*pattern);
}

bool wildcard_any(const char *const *patterns, const char *text)
{
	while (*patterns &&
	       !(wildcard_may_match(*patterns, text) && wildcard_matches(*patterns, text)))
		patterns++;
	return *patterns;
}
