// Compiled once for each instruction set.
#include "functions.h"

#include "simd/sets.h"

#if defined(OWI_FOR_PORTABLE) || (defined(OWI_FOR_AVX512) ? OWI_WIDE_VECTORS : OWI_VECTORS)
#include "simd/maths.h"
#include "simd/memory.h"

#define AT(array) read_f32((const char *)&(array)[i], WHOLE)
#define DEFINE(name, ...)                                                    \
  KERNEL void batch_##name(float *results, const float *x, const float *y) { \
    (void)y;                                                                 \
    for (ptrdiff_t i = 0; i < BATCH; i += PER_REGISTER(4)) {                 \
      write_f32((char *)&results[i], name##_f32(__VA_ARGS__), WHOLE);        \
    }                                                                        \
  }
#define DEFINE_UNARY(name) DEFINE(name, AT(x))
#define DEFINE_BINARY(name) DEFINE(name, AT(x), AT(y))
FOR_EACH_FUNCTION(DEFINE_UNARY, DEFINE_BINARY)

#define LISTED(name) batch_##name,
function_of_batch *const FOR_SET(functions)[] = {FOR_EACH_FUNCTION(LISTED, LISTED)};
#endif
