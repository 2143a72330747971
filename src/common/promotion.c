#include "common/promotion.h"

#include "common/dtype.h"

typedef enum kind { BOOLEAN, INTEGER, FLOATING, COMPLEX } kind;

// PyTorch joins these with nothing else, but for the unsigned ones with real floats.
#define WIDE_UNSIGNED_DTYPES (OWI_UNSIGNED_DTYPES & ~OW_DTYPE_BIT(OW_UINT8))

static kind kind_of(ow_dtype dtype) {
  if (owi_dtype_in(dtype, OWI_INTEGRAL_DTYPES)) {
    return dtype == OW_BOOL ? BOOLEAN : INTEGER;
  }
  return owi_dtype_in(dtype, OWI_FLOATING_DTYPES) ? FLOATING : COMPLEX;
}

static ow_dtype complex_of(ow_dtype floating) {
  if (floating == OW_FLOAT16) {
    return OW_COMPLEX32;
  }
  return floating == OW_FLOAT64 ? OW_COMPLEX128 : OW_COMPLEX64;
}

static ow_dtype join(owi_call *call, ow_dtype a, ow_dtype b) {
  if (a == b) {
    return a;
  }
  const ow_dtype_set both = OW_DTYPE_BIT(a) | OW_DTYPE_BIT(b);
  if ((both & OWI_FLOAT8_DTYPES) != 0 ||
      ((both & WIDE_UNSIGNED_DTYPES) != 0 && (both & OWI_FLOATING_DTYPES) == 0)) {
    owi_fail(call, OW_ERROR_DTYPE, "%t and %t have no common dtype", a, b);
    return a;
  }
  const ow_dtype high = kind_of(a) >= kind_of(b) ? a : b;
  ow_dtype low = high == a ? b : a;
  if (kind_of(high) == COMPLEX && kind_of(low) == FLOATING) {
    low = complex_of(low);
  }
  if (kind_of(high) != kind_of(low) || high == low || owi_width(high) > owi_width(low)) {
    return high;
  }
  if (owi_width(low) > owi_width(high)) {
    return low;
  }
  return kind_of(high) == INTEGER ? OW_INT16 : OW_FLOAT32; // Two of one width: go wider.
}

static ow_dtype default_of(ow_dtype dtype) {
  switch (dtype) {
  case OW_UINT64: return OW_INT64;
  case OW_FLOAT64: return OW_FLOAT32;
  case OW_COMPLEX128: return OW_COMPLEX64;
  default: return dtype;
  }
}

void owi_promote_dtype(owi_call *call, owi_promotion *promotion, ow_dtype dtype, owi_tier tier) {
  dtype = tier == OWI_TIER_NUMBER ? default_of(dtype) : dtype;
  dtype = promotion->seen[tier] ? join(call, promotion->dtype[tier], dtype) : dtype;
  promotion->dtype[tier] = (uint8_t)dtype;
  promotion->seen[tier] = true;
}

void owi_promote(owi_call *call, owi_promotion *promotion, const ow_tensor *tensor) {
  if (tensor != NULL) {
    owi_promote_dtype(call, promotion, tensor->dtype, owi_tier_of(tensor));
  }
}

void owi_promote_scalar(owi_call *call, owi_promotion *promotion, const ow_scalar *scalar) {
  if (scalar != NULL) {
    owi_promote_dtype(call, promotion, scalar->dtype, OWI_TIER_NUMBER);
  }
}

static ow_dtype join_tiers(owi_call *call, ow_dtype major, ow_dtype minor) {
  if (kind_of(minor) <= kind_of(major) && major != OW_BOOL) {
    return major;
  }
  if (kind_of(minor) == COMPLEX && !owi_dtype_in(major, OWI_FLOAT8_DTYPES)) {
    return kind_of(major) == FLOATING ? complex_of(major) : minor;
  }
  return join(call, major, minor);
}

ow_dtype owi_promoted(owi_call *call, const owi_promotion *promotion) {
  ow_dtype result = OW_BOOL;
  bool any = false;
  for (int tier = OWI_TIER_NUMBER; tier <= OWI_TIER_DIMENSIONED; ++tier) {
    if (promotion->seen[tier]) {
      result = any ? join_tiers(call, promotion->dtype[tier], result) : promotion->dtype[tier];
      any = true;
    }
  }
  if (!any) {
    OWI_REFUSE(call, "there are no tensors to take a dtype from");
  }
  return result;
}

ow_dtype owi_scalar_dtype(ow_scalar scalar) {
  return default_of(scalar.dtype);
}
