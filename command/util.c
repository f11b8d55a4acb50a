// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#include "util.h"

void *must(void *allocated)
{
	if (!allocated)
		errx(EXIT_FAILURE, "out of memory");
	return allocated;
}

/* The room doubles whenever the count is a power of two. */
void *grow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = must(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* Not strtol(), which would tie a build on Debian 13 to its C library. */
double number(const char *text)
{
	return *text >= '0' && *text <= '9' ? strtod(text, NULL) : -1;
}

bool read_line(int dir, const char *path, char *line, size_t size)
{
	int fd = openat(dir, path, O_RDONLY);
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, line, size - 1);
	close(fd);
	if (length < 0)
		return false;
	line[length] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return true;
}

struct shown show(const char *text)
{
	struct shown shown = {};
	char *end = shown.text;

	for (; *text && end < shown.text + sizeof(shown.text) - 5; text++) {
		unsigned char byte = *text;

		if (byte > ' ' && byte <= '~')
			*end++ = byte;
		else
			end += sprintf(end, "\\x%02x", byte);
	}
	return shown;
}

/* A name need not be UTF-8, and JSON must be. */
void print_json_string(const char *text)
{
	putchar('"');
	while (*text) {
		mbstate_t state = {};
		wchar_t wide;
		ssize_t length = mbrtowc(&wide, text, strlen(text), &state);

		if (length < 0 || wide > 0x10ffff) {
			wide = 0xfffd;
			length = 1;
		}
		if (wide < ' ' || wide == '"' || wide == '\\' ||
		    (wide > '~' && wide <= 0xffff))
			printf("\\u%04x", (unsigned int)wide);
		else
			fwrite(text, 1, length, stdout);
		text += length;
	}
	putchar('"');
}
