// Kernels may differ from the reference loop in the last bits of a maths function or a sum, and a
// formula may magnify that without limit. So the reference loop runs again with each such result
// moved by a few units, up or down, and an op's result must lie among those that it then gives.
#ifndef OPWEAVE_HARNESS_ROUNDING_H
#define OPWEAVE_HARNESS_ROUNDING_H

#include "verify.h"

// Replaces each element of the outputs that lies there by the one that is expected.
void owt_allow_for_rounding(owt_bench *bench, const owt_images *images);

// What reference loops call. See src/common/arithmetic.h.
double owt_blur(ow_dtype working, double exact, double magnitude);

#endif
