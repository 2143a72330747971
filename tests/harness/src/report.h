// The text that explains a failure.
#ifndef OPWEAVE_HARNESS_REPORT_H
#define OPWEAVE_HARNESS_REPORT_H

#include "call.h"
#include <stdio.h>

#ifdef __MINGW_PRINTF_FORMAT // Or GCC checks formats against those of an old Windows.
#define OWT_PRINTF __MINGW_PRINTF_FORMAT
#else
#define OWT_PRINTF printf
#endif

// It starts with a `length` of 0. Text that does not fit is dropped.
typedef struct owt_report {
  size_t length;
  char text[16384];
} owt_report;

// Appends text. It returns false, so that a check can fail with `return owt_say(...)`.
bool owt_say(owt_report *report, const char *format, ...) __attribute__((format(OWT_PRINTF, 2, 3)));

void owt_say_ints(owt_report *report, const int64_t *values, size_t count);
void owt_say_scalar(owt_report *report, ow_scalar value);

// All that is needed to make the call again, one argument to a line.
void owt_say_call(owt_report *report, const owt_call *call);

#endif
