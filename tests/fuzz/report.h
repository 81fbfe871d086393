/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzzers of the two readers share. */
#ifndef LATMON_FUZZ_REPORT_H
#define LATMON_FUZZ_REPORT_H

#include "base/base.h"

/* libFuzzer's interface, whose own header is not installed. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

/* A file in memory that holds @data, positioned at its start. */
int memory_file(const uint8_t *data, size_t size);

/* Does what 'latmon report' does, in a view and a format that depend on @size. */
void report_on(const uint8_t *data, size_t size);

#endif
