// Single elements, against PyTorch's results and the definitions of the formats.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/compiler.h"
#include "common/dtype.h"
#include "common/element.h"
#include "common/number.h"

#include <math.h>

#define REFUSED 0xBADU

static uint64_t cast_bits(ow_dtype to, ow_dtype from, const void *value) {
  owi_element element = {{0}};
  owi_cast_element(element.bytes, to, value, from);
  uint64_t bits;
  memcpy(&bits, element.bytes, sizeof bits);
  return bits;
}

static uint64_t from_double(ow_dtype to, double value) {
  return cast_bits(to, OW_FLOAT64, &value);
}

static uint64_t from_integer(ow_dtype to, int64_t value) {
  return cast_bits(to, OW_INT64, &value);
}

static uint64_t from_float_bits(ow_dtype to, uint32_t bits) {
  return cast_bits(to, OW_FLOAT32, &bits);
}

typedef struct format {
  ow_dtype dtype;
  unsigned mantissa_bits;
  int bias;
  unsigned infinity;
} format;

static const format halves[] = {{OW_FLOAT16, 10, 15, 0x7C00}, {OW_BFLOAT16, 7, 127, 0x7F80}};

// The number that positive `bits` stand for, taking infinity as the next power of two.
static double decode(const format *type, unsigned bits) {
  const int exponent = (int)(bits >> type->mantissa_bits);
  const unsigned unit = 1U << type->mantissa_bits;
  double value = (double)(bits % unit + (exponent > 0 ? unit : 0)) / unit;
  for (int power = exponent > 0 ? exponent : 1; power != type->bias;) {
    value *= power < type->bias ? 0.5 : 2;
    power += power < type->bias ? 1 : -1;
  }
  return value;
}

static void every_half_widens_exactly(void **state) {
  (void)state;
  for (const format *type = halves; type < halves + OWI_COUNT(halves); type++) {
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
      const uint16_t half = (uint16_t)bits;
      const unsigned magnitude = bits & 0x7FFF;
      double value;
      owi_cast_element(&value, OW_FLOAT64, &half, type->dtype);
      if (magnitude > type->infinity) {
        assert_true(isnan(value));
        continue;
      }
      const double expected = magnitude == type->infinity ? INFINITY : decode(type, magnitude);
      assert_true(value == (bits == magnitude ? expected : -expected));
      assert_int_equal(from_double(type->dtype, value), bits);
    }
  }
}

static void every_tie_between_halves_rounds_to_even(void **state) {
  (void)state;
  for (const format *type = halves; type < halves + OWI_COUNT(halves); type++) {
    for (unsigned below = 0; below < type->infinity; below++) {
      const double middle = (decode(type, below) + decode(type, below + 1)) / 2;
      const uint32_t tie = owi_float32_bits((float)middle);
      assert_int_equal(from_float_bits(type->dtype, tie - 1), below);
      assert_int_equal(from_float_bits(type->dtype, tie), below + below % 2);
      assert_int_equal(from_float_bits(type->dtype, tie + 1), below + 1);
    }
    assert_in_range(from_float_bits(type->dtype, 0x7F800001), type->infinity + 1, 0x7FFF);
    assert_in_range(from_float_bits(type->dtype, 0x7FFFFFFF), type->infinity + 1, 0x7FFF);
  }
}

static void only_halves_are_rounded_twice(void **state) {
  (void)state;
  assert_int_equal(from_double(OW_FLOAT16, 1 + 0x1p-11 + 0x1p-40), 0x3C00);
  assert_int_equal(from_integer(OW_FLOAT32, (INT64_C(1) << 62) + (INT64_C(1) << 38) + 1),
                   owi_float32_bits(0x1.000002p62F));
  const uint64_t highest = UINT64_MAX;
  assert_int_equal(cast_bits(OW_FLOAT32, OW_UINT64, &highest), owi_float32_bits(0x1p64F));
}

static void floats_truncate_and_wrap(void **state) {
  (void)state;
  const uint64_t least = (uint64_t)INT64_MIN;
  static const ow_dtype dtypes[] = {OW_UINT8, OW_INT16, OW_INT32, OW_UINT32, OW_INT64, OW_UINT64};
  const struct {
    double value;
    uint64_t results[OWI_COUNT(dtypes)];
  } cases[] = {
      {300.7, {44, 300, 300, 300, 300, 300}},
      {-1.5, {0xFF, 0xFFFF, UINT32_MAX, UINT32_MAX, UINT64_MAX, UINT64_MAX}},
      {5e9 + 7, {0, 0, 0x80000000, 705032711, 5000000007, 5000000007}},
      {1e19, {0, 0, 0x80000000, 0, least, UINT64_C(10000000000000000000)}},
      {INFINITY, {0, 0, 0x80000000, 0, least, 0}},
      {-INFINITY, {0, 0, 0x80000000, 0, least, least}},
      {NAN, {0, 0, 0x80000000, 0, least, least}},
  };
  for (size_t i = 0; i < OWI_COUNT(cases); i++) {
    for (size_t k = 0; k < OWI_COUNT(dtypes); k++) {
      assert_int_equal(from_double(dtypes[k], cases[i].value), cases[i].results[k]);
    }
  }
}

static void bools_and_complex_numbers(void **state) {
  (void)state;
  const uint8_t odd_bool = 2;
  const float imaginary[2] = {0, 3};
  assert_int_equal(cast_bits(OW_BOOL, OW_BOOL, &odd_bool), 2);
  assert_int_equal(cast_bits(OW_UINT8, OW_BOOL, &odd_bool), 1);
  assert_int_equal(from_integer(OW_BOOL, INT64_C(1) << 40), 1);
  assert_int_equal(from_double(OW_BOOL, 1e-300), 1);
  assert_int_equal(from_double(OW_BOOL, -0.0), 0);
  assert_int_equal(from_double(OW_BOOL, NAN), 1);
  assert_int_equal(cast_bits(OW_BOOL, OW_COMPLEX64, imaginary), 1);
  assert_int_equal(cast_bits(OW_INT32, OW_COMPLEX64, imaginary), 0);
  assert_int_equal(from_integer(OW_COMPLEX64, 1), owi_float32_bits(1));
  double wide[2];
  owi_cast_element(wide, OW_COMPLEX128, imaginary, OW_COMPLEX64);
  assert_true(wide[0] == 0 && wide[1] == 3);
}

static uint64_t sum_of(ow_dtype dtype, uint64_t left, uint64_t right) {
  owi_add_element(&left, &right, dtype);
  return left;
}

static void sums_wrap_or_round(void **state) {
  (void)state;
  assert_int_equal(sum_of(OW_BOOL, 255, 1), 1);
  assert_int_equal(sum_of(OW_BOOL, 0, 0), 0);
  assert_int_equal(sum_of(OW_INT8, 127, 130), 1);
  assert_int_equal(sum_of(OW_INT64, INT64_MAX, 1), (uint64_t)INT64_MIN);
  assert_int_equal(sum_of(OW_FLOAT16, 0x6800, 0x3C00), 0x6800); // 2048 + 1
  assert_int_equal(sum_of(OW_BFLOAT16, 0x3F80, 0x4000), 0x4040);
  assert_int_equal(sum_of(OW_COMPLEX64, 0x3F80000040000000, 0x3F8000003F800000),
                   0x4000000040400000);
}

static void fill_values_fit_or_are_refused(void **state) {
  (void)state;
  const ow_scalar highest = {.dtype = OW_UINT64, .integer = -1};
  const struct {
    ow_dtype dtype;
    ow_scalar value;
    uint64_t bits;
  } cases[] = {
      {OW_BOOL, ow_int_scalar(256), 1},
      {OW_BOOL, ow_float_scalar(-0.0), 0},
      {OW_BOOL, ow_complex_scalar(0, 1), 1},
      {OW_UINT8, ow_bool_scalar(true), 1},
      {OW_UINT8, ow_int_scalar(-255), 1},
      {OW_UINT8, ow_int_scalar(-256), REFUSED},
      {OW_UINT8, ow_int_scalar(256), REFUSED},
      {OW_UINT8, ow_float_scalar(255), 255},
      {OW_UINT8, ow_float_scalar(255.5), REFUSED},
      {OW_UINT8, ow_float_scalar(-0.0), 0},
      {OW_UINT8, ow_float_scalar(-0.5), REFUSED},
      {OW_INT8, ow_int_scalar(-128), 0x80},
      {OW_INT8, ow_int_scalar(-129), REFUSED},
      {OW_INT8, ow_float_scalar(-127.9), 0x81},
      {OW_INT8, ow_float_scalar(-128.1), REFUSED},
      {OW_INT8, ow_complex_scalar(2, 0), 2},
      {OW_INT8, ow_complex_scalar(2, 1), REFUSED},
      {OW_INT32, ow_float_scalar(0x1p31), REFUSED},
      {OW_INT32, ow_float_scalar(0x1p60), REFUSED},
      {OW_INT64, ow_int_scalar(INT64_MAX), INT64_MAX},
      {OW_INT64, ow_float_scalar(0x1p60), UINT64_C(1) << 60},
      {OW_INT64, ow_float_scalar(-0x1p63), UINT64_C(1) << 63},
      {OW_INT64, ow_float_scalar(0x1p63), UINT64_C(1) << 63},
      {OW_INT64, ow_float_scalar(0x1.8p63), REFUSED},
      {OW_INT64, ow_float_scalar(NAN), REFUSED},
      {OW_INT64, ow_float_scalar(INFINITY), REFUSED},
      {OW_INT64, highest, REFUSED},
      {OW_UINT64, highest, UINT64_MAX},
      {OW_UINT64, ow_int_scalar(-1), UINT64_MAX},
      {OW_UINT64, ow_float_scalar(-1), REFUSED},
      {OW_FLOAT8_E4M3FN, ow_int_scalar(300), 0x79},
      {OW_FLOAT8_E4M3FN, ow_float_scalar(-0x1p-9), 0x81},
      {OW_FLOAT8_E4M3FN, ow_float_scalar(449), REFUSED},
      {OW_FLOAT8_E4M3FN, ow_float_scalar(INFINITY), REFUSED},
      {OW_FLOAT8_E4M3FN, ow_float_scalar(NAN), 0x7F},
      {OW_FLOAT8_E5M2, ow_int_scalar(300), 0x5D},
      {OW_FLOAT8_E5M2, ow_float_scalar(-INFINITY), 0xFC},
      {OW_FLOAT8_E5M2, ow_int_scalar(57345), REFUSED},
      {OW_FLOAT16, ow_int_scalar(65504), 0x7BFF},
      {OW_FLOAT16, ow_int_scalar(65505), REFUSED},
      {OW_BFLOAT16, ow_float_scalar(3.4e38), REFUSED},
      {OW_BFLOAT16, ow_float_scalar(-INFINITY), 0xFF80},
      {OW_FLOAT32, ow_int_scalar((INT64_C(1) << 62) + (INT64_C(1) << 38) + 1), 0x5E800001},
      {OW_FLOAT32, highest, 0x5F800000},
      {OW_FLOAT32, ow_float_scalar(1e39), REFUSED},
      {OW_FLOAT64, ow_complex_scalar(1, NAN), REFUSED},
      {OW_COMPLEX32, ow_complex_scalar(1, -2), 0xC0003C00},
      {OW_COMPLEX64, ow_int_scalar(1), 0x3F800000},
      {OW_COMPLEX64, ow_complex_scalar(1, 1e39), REFUSED},
  };
  for (size_t i = 0; i < OWI_COUNT(cases); i++) {
    owi_element element;
    uint64_t bits = REFUSED;
    if (owi_scalar_to_element(&cases[i].value, cases[i].dtype, &element)) {
      memcpy(&bits, element.bytes, sizeof bits);
    }
    if (bits != cases[i].bits) {
      fail_msg("case %zu, a %s, gave %llx", i, ow_dtype_name(cases[i].dtype),
               (unsigned long long)bits);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_half_widens_exactly),
      cmocka_unit_test(every_tie_between_halves_rounds_to_even),
      cmocka_unit_test(only_halves_are_rounded_twice),
      cmocka_unit_test(floats_truncate_and_wrap),
      cmocka_unit_test(bools_and_complex_numbers),
      cmocka_unit_test(sums_wrap_or_round),
      cmocka_unit_test(fill_values_fit_or_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
