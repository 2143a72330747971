// Arithmetic on single elements, in plain C. It defines the results that every kernel must give.
// Pointers need no alignment.
#ifndef OPWEAVE_COMMON_ELEMENT_H
#define OPWEAVE_COMMON_ELEMENT_H

#include <opweave/arguments.h>

// The bytes of one element of any dtype.
typedef struct owi_element {
  unsigned char bytes[16];
} owi_element;

// *to = *from. The dtypes are equal, which keeps every bit, or both in OWI_ARITHMETIC_DTYPES.
void owi_cast_element(void *to, ow_dtype to_dtype, const void *from, ow_dtype from_dtype);

// *to += *from, for one of OWI_ARITHMETIC_DTYPES. Integers wrap, and bools are or-ed.
void owi_add_element(void *to, const void *from, ow_dtype dtype);

// Converts a fill value to any dtype, or returns false if PyTorch would say that it overflows.
bool owi_scalar_to_element(const ow_scalar *scalar, ow_dtype dtype, owi_element *element);

#endif
