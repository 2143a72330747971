// Arguments that name one of a few things: a `str` or a `ScalarType`.
#ifndef OPWEAVE_COMMON_CHOICES_H
#define OPWEAVE_COMMON_CHOICES_H

#include "common/call.h"

bool owi_same_string(const char *a, const char *b);

// `choices` lists the strings that are allowed, as "floor, trunc".
bool owi_check_string(owi_call *call, const char *name, const char *string, const char *choices);

bool owi_check_scalar_type(owi_call *call, const char *name, ow_dtype dtype);

// An optional string. None fails the call, and gives an empty one.
const char *owi_given_string(owi_call *call, const char *string);

#endif
