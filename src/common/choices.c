#include "common/choices.h"

#include "common/inputs.h"

// What follows `prefix` in `string`, or NULL if that starts otherwise.
static const char *after(const char *string, const char *prefix) {
  for (; *prefix != '\0'; ++prefix, ++string) {
    if (*prefix != *string || *prefix == ',') {
      return NULL;
    }
  }
  return string;
}

bool owi_same_string(const char *a, const char *b) {
  const char *rest = after(a, b);
  return rest != NULL && *rest == '\0';
}

bool owi_check_string(owi_call *call, const char *name, const char *string, const char *choices) {
  if (string == NULL) {
    return OWI_REFUSE(call, "%s is NULL", name);
  }
  for (const char *at = choices; *at != '\0'; ++at) {
    const char *rest = at == choices || at[-1] == ' ' ? after(at, string) : NULL;
    if (rest != NULL && (*rest == ',' || *rest == '\0')) {
      return true;
    }
  }
  return OWI_REFUSE(call, "%s must be one of %s, not '%s'", name, choices, string);
}

bool owi_check_scalar_type(owi_call *call, const char *name, ow_dtype dtype) {
  return owi_dtype_in(dtype, OWI_ALL_DTYPES) ||
         owi_fail(call, OW_ERROR_DTYPE, "%s is %t, which is not a dtype", name, dtype);
}

const char *owi_given_string(owi_call *call, const char *string) {
  return string != NULL ? string : owi_missing(call);
}
