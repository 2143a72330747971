#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): asks for MAP_ANONYMOUS.
#include "engine/scene.h"

#include "common/address.h"
#include "engine/lowering.h"
#include "lower/indexed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static uint64_t next_random(scene *s) {
  uint64_t bits = s->random += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

ptrdiff_t draw(scene *s, ptrdiff_t limit) {
  return (ptrdiff_t)(next_random(s) % (uint64_t)limit);
}

static buffer allocate(scene *s, size_t bytes) {
  buffer made = {.bytes = bytes};
  if (draw(s, 2) == 0) {
    const size_t offset = (size_t)draw(s, 64);
    made.block = malloc(offset + bytes);
    made.data = made.block + offset;
    return made;
  }
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  const size_t usable = (bytes + page - 1) / page * page;
  made.mapped = usable + 2 * page;
  made.block = mmap(NULL, made.mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (made.block == MAP_FAILED || mprotect(made.block + page, usable, PROT_READ | PROT_WRITE)) {
    abort();
  }
  made.data = made.block + page + (draw(s, 2) == 0 ? 0 : usable - bytes);
  return made;
}

char *add_tensor(scene *s, const ptrdiff_t *extents, const ptrdiff_t *strides, int rank,
                 ow_dtype dtype) {
  ptrdiff_t low = 0;
  ptrdiff_t high = (ptrdiff_t)owi_width(dtype);
  for (int d = 0; d < rank; d++) {
    *(strides[d] < 0 ? &low : &high) += (extents[d] - 1) * strides[d];
  }
  const buffer made = s->buffers[s->buffer_count++] = allocate(s, (size_t)(high - low));
  for (size_t at = 0; at < made.bytes; at += sizeof(uint64_t)) {
    const uint64_t bits = next_random(s);
    memcpy(made.data + at, &bits, made.bytes - at < sizeof bits ? made.bytes - at : sizeof bits);
  }
  return made.data - low;
}

static void run_naively(const owi_move *move, char *to) {
  const char *from =
      !owi_fills(move) ? owi_pointer(move->from.offset) : (const char *)move->value.bytes;
  const size_t width = owi_width(move->to_dtype);
  ptrdiff_t at[OWI_MAX_AXES] = {0};
  for (int d = 0; d >= 0;) {
    if (move->to_dtype == move->from_dtype) {
      for (size_t byte = 0; byte < width; byte++) {
        to[byte] = from[byte];
      }
    } else {
      owi_cast_element(to, move->to_dtype, from, move->from_dtype);
    }
    for (d = move->rank - 1; d >= 0; d--) {
      const owi_axis *axis = &move->axes[d];
      const ptrdiff_t steps = at[d] + 1 < axis->extent ? 1 : -at[d];
      to += steps * axis->to;
      from += steps * axis->from;
      at[d] += steps;
      if (at[d] != 0) {
        break;
      }
    }
  }
}

static void put_in_slot(const scene *s, owi_address *address) {
  for (size_t b = 0; b < s->buffer_count && address->slot == OWI_ABSOLUTE; b++) {
    const size_t offset = address->offset - (uintptr_t)s->buffers[b].data;
    if (offset < s->buffers[b].bytes) {
      *address = (owi_address){offset, (int16_t)b, 0};
    }
  }
}

static void run(scene *s, const ow_context *context) {
  const bool keeps = draw(s, 2) == 0;
  char *slots[SCENE_BUFFERS];
  for (size_t b = 0; b < s->buffer_count; b++) {
    slots[b] = s->buffers[b].data;
  }
  for (owi_move *move = s->moves; keeps && move < s->moves + s->count; move++) {
    put_in_slot(s, &move->to);
    put_in_slot(s, &move->from);
  }
  owi_builder builder = start_lowering(
      context, keeps, s->count > 2 ? OWI_MOVES_ARENA_BYTES : OWI_INDEXED_ARENA_BYTES);
  for (size_t done = 0; done < s->count; done += OWI_MAX_MOVES) {
    owi_lower_moves(&builder, s->moves + done, OWI_MAX_MOVES == 1 ? 1 : s->count);
  }
  finish_lowering(&builder, slots);
}

bool run_and_compare(scene *s, const ow_context *context) {
  char *expected[SCENE_BUFFERS];
  const size_t buffers = s->buffer_count;
  for (size_t b = 0; b < buffers; b++) {
    const buffer *own = &s->buffers[b];
    expected[b] = memcpy(malloc(own->bytes), own->data, own->bytes);
    for (const owi_move *move = s->moves; move < s->moves + s->count; move++) {
      const size_t offset = move->to.offset - (uintptr_t)own->data;
      if (offset < own->bytes) {
        run_naively(move, expected[b] + offset);
      }
    }
  }
  run(s, context);
  bool equal = true;
  for (size_t b = 0; b < buffers; b++) {
    const buffer *own = &s->buffers[b];
    equal = equal && memcmp(expected[b], own->data, own->bytes) == 0;
    free(expected[b]);
    if (own->mapped != 0) {
      munmap(own->block, own->mapped);
    } else {
      free(own->block);
    }
  }
  s->count = 0;
  s->buffer_count = 0;
  return equal;
}
