/* SPDX-License-Identifier: GPL-2.0 */
/* The few macros that C lacks. */
#ifndef LATMON_BASE_BASE_H
#define LATMON_BASE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN() and MAX() */

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define clamp(value, low, high) MAX(low, MIN(value, high))
#define three_way(a, b)		(((a) > (b)) - ((a) < (b))) /* for qsort(), without overflow */
#define __printf(string, first) __attribute__((format(printf, string, first)))
#define __maybe_unused		__attribute__((unused))

#endif
