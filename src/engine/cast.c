#include "engine/cast.h"

#include "engine/isa.h"

// The elements that pass through the links of a cast together. No home is wider than 8 bytes.
#define BLOCK ((size_t)(OW_SIMD ? 64 : 12))
#define STOPS 4

static owi_cast_kernel *find_link(ow_isa isa, ow_dtype to, ow_dtype from) {
  owi_cast_kernel *kernel = OWI_ON_VECTORS(isa, (owi_cast_kernel *)NULL, owi_find_cast, to, from);
  return kernel != NULL ? kernel : owi_find_cast_portable(to, from);
}

owi_cast owi_plan_cast(ow_isa isa, ow_dtype to, ow_dtype from) {
  const ow_dtype stops[STOPS] = {from, owi_cast_home(from), owi_cast_home(to), to};
  owi_cast cast = {.to_width = (uint8_t)owi_width(to), .from_width = (uint8_t)owi_width(from)};
  // Each link goes as far as any kernel does. There is always one to the next stop that differs.
  for (int at = 0; stops[at] != to;) {
    int next = STOPS - 1;
    while ((cast.links[cast.length] = find_link(isa, stops[next], stops[at])) == NULL) {
      next--;
    }
    cast.length++;
    at = next;
  }
  return cast;
}

void owi_cast_in_blocks(const owi_cast *cast, char *to, const char *from, size_t count) {
  uint64_t between[2][BLOCK];
  for (size_t done = 0; done < count; done += BLOCK) {
    const size_t block = count - done < BLOCK ? count - done : BLOCK;
    const char *source = from + done * cast->from_width;
    for (int link = 0; link < cast->length; link++) {
      char *target = link + 1 < cast->length ? (char *)between[link] : to + done * cast->to_width;
      cast->links[link](target, source, block);
      source = target;
    }
  }
}
