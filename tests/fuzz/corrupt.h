// Damage to a call that was probably valid.
#ifndef OPWEAVE_FUZZ_CORRUPT_H
#define OPWEAVE_FUZZ_CORRUPT_H

#include "harness/src/call.h"
#include "harness/src/random.h"

// Changes a size, an integer or the length of a list. Ranks must be valid.
void owt_corrupt_number(owt_call *call, owt_random *random);

// Changes a float, a scalar, a memory format, or the kind of an argument.
void owt_corrupt_value(owt_call *call, owt_random *random);

// Changes any part of a tensor.
void owt_corrupt_operand(owt_operand *operand, owt_random *random);

#endif
