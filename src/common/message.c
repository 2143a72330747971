// Formats the message of a failed call, without stdio and without floating-point arithmetic.
#include "common/call.h"
#include "common/dtype.h"
#include "common/quotient.h"

#include <stdarg.h>
#include <string.h>

// Longer lists are cut short, to leave room for the rest of the message.
enum { MOST_ITEMS = 16, SIGNIFICANT_DIGITS = 9 };

typedef struct text {
  char *end;
  char *limit;
} text;

static void put_char(text *out, char c) {
  if (out->end < out->limit) {
    *out->end++ = c;
  }
}

static void put_string(text *out, const char *string) {
  while (*string != '\0') {
    put_char(out, *string++);
  }
}

#if !OW_MESSAGES
bool owi_fail_tersely(owi_call *call, ow_status status) {
  if (owi_ok(call)) {
    call->status = status;
    text out = {call->context->message, call->context->message + OW_MESSAGE_SIZE - 1};
    put_string(&out, call->op_name);
    put_string(&out, ": refused");
    *out.end = '\0';
  }
  return false;
}
#else
// Takes the last decimal digit off `*value`.
static int pop_digit(uint64_t *value) {
  const uint64_t whole = *value;
  *value = owi_quotient(whole, 10);
  return (int)(whole - *value * 10);
}

// Puts a point before the last `decimals` digits.
static void put_digits(text *out, uint64_t value, int decimals) {
  char digits[20];
  int count = 0;
  do {
    digits[count++] = (char)('0' + pop_digit(&value));
  } while (value != 0 || count <= decimals);
  while (count > 0) {
    if (count == decimals) {
      put_char(out, '.');
    }
    put_char(out, digits[--count]);
  }
}

static void put_int(text *out, int64_t value) {
  if (value < 0) {
    put_char(out, '-');
  }
  put_digits(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 0);
}

// Turns *digits * 2^twos, which is not zero, into *digits * 10^result.
static int to_decimal(uint64_t *digits, int twos) {
  int tens = 0;
  uint64_t n = *digits;
  while (twos != 0 || n >> 59 == 0) {
    if (twos > 0 && n >> 63 != 0) {
      pop_digit(&n), ++tens;
    } else if (twos > 0) {
      n *= 2, --twos;
    } else if (n >> 60 == 0) {
      n *= 10, --tens;
    } else {
      n /= 2, ++twos;
    }
  }
  for (; n >= UINT64_C(10000000000); pop_digit(&n)) { // One digit more than is shown, to round by.
    ++tens;
  }
  n += 5;
  pop_digit(&n);
  do { // Trailing zeros go too.
    *digits = n;
    ++tens;
  } while (pop_digit(&n) == 0);
  return tens;
}

static void put_float(text *out, double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  const int exponent = (int)(bits >> 52) & 0x7ff;
  const uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
  if (bits >> 63 != 0) {
    put_char(out, '-');
  }
  if (exponent == 0x7ff || (exponent == 0 && fraction == 0)) {
    put_string(out, exponent == 0 ? "0" : fraction == 0 ? "inf" : "nan");
    return;
  }
  uint64_t digits = exponent == 0 ? fraction * 2 : fraction | (UINT64_C(1) << 52);
  int tens = to_decimal(&digits, exponent - 1075);
  if (tens >= -2 * SIGNIFICANT_DIGITS + 3 && tens <= SIGNIFICANT_DIGITS) {
    for (; tens > 0; --tens) {
      digits *= 10;
    }
    put_digits(out, digits, -tens);
    return;
  }
  int decimals = 0;
  for (uint64_t rest = digits; rest >= 10; pop_digit(&rest)) {
    ++decimals;
  }
  put_digits(out, digits, decimals);
  put_char(out, 'e');
  put_int(out, (int64_t)tens + decimals);
}

// One of `ints` and `floats` is given.
static void put_list(text *out, const int64_t *ints, const double *floats, size_t count) {
  put_char(out, '[');
  for (size_t k = 0; k < count && k < MOST_ITEMS; ++k) {
    put_string(out, k > 0 ? ", " : "");
    if (ints != NULL) {
      put_int(out, ints[k]);
    } else if (floats != NULL) {
      put_float(out, floats[k]);
    }
  }
  put_string(out, count > MOST_ITEMS ? ", ...]" : "]");
}

static void put_scalar(text *out, const ow_scalar *scalar) {
  if (scalar->dtype == OW_UINT64) {
    put_digits(out, (uint64_t)scalar->integer, 0);
  } else if (owi_dtype_in(scalar->dtype, OWI_INTEGRAL_DTYPES)) {
    put_int(out, scalar->integer);
  } else {
    put_float(out, scalar->real);
  }
  if (scalar->dtype == OW_COMPLEX128) {
    put_string(out, " + ");
    put_float(out, scalar->imaginary);
    put_char(out, 'j');
  }
}

static void put_dtype(text *out, ow_dtype dtype) {
  const char *name = ow_dtype_name(dtype);
  if (name != NULL) {
    put_string(out, name);
  } else {
    put_int(out, (int64_t)dtype);
  }
}

static void put_dtype_set(text *out, ow_dtype_set set) {
  for (int dtype = 0; dtype < OWI_DTYPE_LIMIT; ++dtype) {
    if (owi_dtype_in((ow_dtype)dtype, set)) {
      put_dtype(out, (ow_dtype)dtype);
      set &= ~OW_DTYPE_BIT(dtype);
      put_string(out, set == 0 ? "" : (set & (set - 1)) == 0 ? " or " : ", ");
    }
  }
}

static const char *memory_format_name(ow_memory_format format) {
  switch (format) {
  case OW_CONTIGUOUS_FORMAT: return "contiguous_format";
  case OW_PRESERVE_FORMAT: return "preserve_format";
  case OW_CHANNELS_LAST: return "channels_last";
  default: return "channels_last_3d";
  }
}

// The next argument, of `type` once promoted to `passed`, unless `given` points to it.
#define VALUE(type, passed) (given != NULL ? *(const type *)given : va_arg(*arguments, passed))

// The analyser loses track of a va_list that is passed by address.
// NOLINTBEGIN(clang-analyzer-valist.Uninitialized)
static void put_value(text *out, char letter, const void *given, va_list *arguments) {
  switch (letter) {
  case 'd': put_int(out, VALUE(int64_t, int64_t)); break;
  case 'f': put_float(out, VALUE(double, double)); break;
  case 'b': put_string(out, VALUE(bool, int) ? "True" : "False"); break;
  case 's': put_string(out, given != NULL ? given : va_arg(*arguments, const char *)); break;
  case 't':
    put_dtype(out, given != NULL ? *(const ow_dtype *)given : (ow_dtype)va_arg(*arguments, int));
    break;
  case 'T': put_dtype_set(out, va_arg(*arguments, ow_dtype_set)); break;
  case 'm':
    put_string(out, memory_format_name(given != NULL ? *(const ow_memory_format *)given
                                                     : (ow_memory_format)va_arg(*arguments, int)));
    break;
  case 'n': {
    const ow_scalar scalar = VALUE(ow_scalar, ow_scalar);
    put_scalar(out, &scalar);
    break;
  }
  case 'D': {
    const ow_ints list = VALUE(ow_ints, ow_ints);
    put_list(out, list.at, NULL, list.count);
    break;
  }
  case 'F': {
    const ow_floats list = VALUE(ow_floats, ow_floats);
    put_list(out, NULL, list.at, list.count);
    break;
  }
  default: put_char(out, letter);
  }
}

static void append(ow_context *context, const char *format, va_list *arguments) {
  text out = {context->message, context->message + OW_MESSAGE_SIZE - 1};
  while (*out.end != '\0') {
    ++out.end;
  }
  for (; *format != '\0'; ++format) {
    if (*format != '%') {
      put_char(&out, *format);
    } else if (*++format != '?') {
      put_value(&out, *format, NULL, arguments);
    } else {
      const void *given = va_arg(*arguments, const void *);
      ++format;
      if (given != NULL) {
        put_value(&out, *format, given, arguments);
      } else {
        put_string(&out, "None");
      }
    }
  }
  // A full message ends in dots, and never within a UTF-8 sequence.
  if (out.end == out.limit) {
    for (out.end -= 3; ((unsigned char)*out.end & 0xc0U) == 0x80U;) {
      --out.end;
    }
    put_string(&out, "...");
  }
  *out.end = '\0';
}
// NOLINTEND(clang-analyzer-valist.Uninitialized)

void owi_add_to_message(owi_call *call, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  append(call->context, format, &arguments);
  va_end(arguments);
}

bool owi_fail(owi_call *call, ow_status status, const char *format, ...) {
  if (owi_ok(call)) {
    call->status = status;
    owi_add_to_message(call, "%s: ", call->op_name);
    va_list arguments;
    va_start(arguments, format);
    append(call->context, format, &arguments);
    va_end(arguments);
  }
  return false;
}
#endif
