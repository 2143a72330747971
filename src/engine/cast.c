#include "engine/cast.h"

#include "common/dtype.h"
#include "common/element.h"

owi_cast owi_plan_cast(ow_isa isa, ow_dtype to, ow_dtype from) {
  (void)isa;
  return (owi_cast){.to_width = (uint8_t)to, .from_width = (uint8_t)from};
}

void owi_cast_in_blocks(const owi_cast *cast, char *to, const char *from, size_t count) {
  const ow_dtype to_dtype = (ow_dtype)cast->to_width;
  const ow_dtype from_dtype = (ow_dtype)cast->from_width;
  for (size_t i = 0; i < count; i++) {
    owi_cast_element(to + i * owi_width(to_dtype), to_dtype, from + i * owi_width(from_dtype),
                     from_dtype);
  }
}
