#include "common/checked.h"

#include "common/quotient.h"

int64_t owi_overflow(owi_call *call, int64_t a, const char *operation, int64_t b) {
  owi_fail(call, OW_ERROR_OVERFLOW, "%d %s %d overflows 64 bits", a, operation, b);
  return 0;
}

static OWI_COLD int64_t division_by_zero(owi_call *call, int64_t a) {
  owi_fail(call, OW_ERROR_OVERFLOW, "%d is divided by zero", a);
  return 0;
}

int64_t owi_div(owi_call *call, int64_t a, int64_t b) {
  if (b == 0) {
    return division_by_zero(call, a);
  }
  if (b == -1) {
    return owi_neg(call, a);
  }
  const int64_t quotient = owi_signed_quotient(a, b);
  return quotient - (quotient * b != a && (a < 0) != (b < 0));
}

int64_t owi_mod(owi_call *call, int64_t a, int64_t b) {
  if (b == 0) {
    return division_by_zero(call, a);
  }
  const int64_t rest = b == -1 ? 0 : a - owi_signed_quotient(a, b) * b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

int64_t owi_negative_shift(owi_call *call, int64_t a, int64_t bits) {
  owi_fail(call, OW_ERROR_OVERFLOW, "%d is shifted by the negative count %d", a, bits);
  return 0;
}

int64_t owi_bad_dim(owi_call *call, int64_t dim, int64_t rank) {
  owi_fail(call, OW_ERROR_ARGUMENT, "dimension %d is out of range (valid: %d to %d)", dim, -rank,
           rank - 1);
  return 0;
}

int64_t owi_wrap_index(owi_call *call, int64_t index, int64_t size) {
  const int64_t count = owi_max(size, 0);
  if (index < -count || index >= count) {
    owi_fail(call, OW_ERROR_RANGE, "index %d is out of range for size %d (valid: %d to %d)", index,
             size, -count, count - 1);
    return 0;
  }
  return index < 0 ? index + count : index;
}
