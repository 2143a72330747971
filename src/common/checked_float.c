// Apart from checked.c, so that firmware without floats links no floating-point routines.
#include "common/checked.h"

double owi_true_div(owi_call *call, double a, double b) {
  if (b == 0) {
    owi_fail(call, OW_ERROR_OVERFLOW, "%f is divided by zero", a);
    return 0;
  }
  return a / b;
}

int64_t owi_truncate(owi_call *call, double a) {
  if (a >= -0x1p63 && a < 0x1p63) {
    return (int64_t)a;
  }
  owi_fail(call, OW_ERROR_OVERFLOW, "%f does not fit a 64-bit integer", a);
  return 0;
}
