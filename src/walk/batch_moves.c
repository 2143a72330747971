#include "walk/batch_moves.h"

#include "common/access.h"
#include "common/layout.h"
#include "common/views.h"
#include "lower/select.h"
#include "lower/stage.h"

static char *start_of(owi_column addresses) {
  return owi_pointer((uintptr_t)addresses.first);
}

// ---- Addresses

// Adds `coordinate` times `stride` to `sum`, once it is proven to lie within shape[dim].
static owi_column displace(owi_call *call, owi_column sum, const char *name, ow_ints shape,
                           size_t dim, owi_column coordinate, uint64_t stride) {
  const uint64_t size = (uint64_t)shape.at[dim];
  const ptrdiff_t last = owi_batch_of(call)->count - 1;
  if (!owi_is_stored(sum) && !owi_is_stored(coordinate) && (uint64_t)coordinate.first < size &&
      (uint64_t)owi_entry(coordinate, last) < size) {
    const uint64_t step = (uint64_t)sum.step + (uint64_t)coordinate.step * stride;
    return (owi_column){.first =
                            (int64_t)((uint64_t)sum.first + (uint64_t)coordinate.first * stride),
                        .step = last > 0 ? (int64_t)step : 0};
  }
  owi_column_inputs inputs = {.a = sum, .b = coordinate, .c = size, .d = stride};
  uint64_t is_outside = 0;
  sum = owi_run_column_kernel(call, OWI_DISPLACE, &inputs, &is_outside);
  if (is_outside) {
    OWI_FOR_EACH_ACTIVE(call, k) {
      if ((uint64_t)owi_entry(coordinate, k) >= size) {
        owi_out_of_range(call, name, shape, dim, owi_entry(coordinate, k));
      }
    }
  }
  return sum;
}

// `start`, plus `coordinate` by `strides` of `unit`.
static owi_column locate(owi_call *call, const char *name, ow_ints shape, const int64_t *strides,
                         uint64_t unit, owi_column start, owi_columns coordinate) {
  const owi_slots free = owi_free_slots(call);
  if (coordinate.count != shape.count) {
    owi_wrong_rank(call, name, shape, coordinate.count);
  }
  for (int stored = 0; stored < 2; ++stored) { // The others add up at no cost.
    for (size_t d = 0; d < shape.count && owi_ok(call); ++d) {
      if (owi_is_stored(coordinate.at[d]) == stored) {
        start =
            displace(call, start, name, shape, d, coordinate.at[d], (uint64_t)strides[d] * unit);
        start = owi_is_stored(start) ? owi_keep_only(call, free, start) : start;
      }
    }
  }
  return start;
}

owi_cells owi_cells_at(owi_call *call, const char *name, const ow_tensor *tensor,
                       owi_columns coordinate) {
  const owi_column addresses =
      locate(call, name, owi_shape(tensor), tensor->strides, owi_width(tensor->dtype),
             owi_addresses_from(tensor->data, 0), coordinate);
  return (owi_cells){addresses, tensor->dtype};
}

static owi_column locate_reshaped(owi_call *call, const char *name, const ow_tensor *tensor,
                                  ow_ints shape, owi_columns coordinate) {
  const owi_slots free = owi_free_slots(call);
  owi_column addresses = owi_addresses_from(tensor->data, 0);
  if (!owi_check_reshape(call, name, tensor, shape)) {
    return addresses;
  }
  int64_t strides[OW_MAX_RANK];
  uint64_t elements = 1;
  for (size_t d = shape.count; d-- > 0; elements *= (uint64_t)shape.at[d]) {
    strides[d] = (int64_t)elements;
  }
  const uint64_t width = owi_width(tensor->dtype);
  int rank = tensor->rank;
  owi_stretch inner = owi_last_stretch(tensor, &rank);
  if (rank == 0) { // One stretch takes any shape.
    return locate(call, name, shape, strides, (uint64_t)inner.stride * width, addresses,
                  coordinate);
  }
  owi_column position = locate(call, name, shape, strides, 1, owi_uniform(0), coordinate);
  for (; owi_ok(call); inner = owi_last_stretch(tensor, &rank)) {
    const owi_column size = owi_uniform(inner.size);
    addresses =
        displace(call, addresses, name, OW_INTS(inner.size), 0,
                 owi_on_columns(call, OWI_INT_MOD, position, size), (uint64_t)inner.stride * width);
    if (rank == 0) {
      break;
    }
    position = owi_on_columns(call, OWI_INT_DIV, position, size);
  }
  return owi_keep_only(call, free, addresses);
}

owi_cells owi_reshaped_cells_at(owi_call *call, const char *name, const ow_tensor *tensor,
                                ow_ints shape, owi_columns coordinate) {
  return (owi_cells){locate_reshaped(call, name, tensor, shape, coordinate), tensor->dtype};
}

owi_column owi_first_addresses(owi_call *call, const ow_tensor *tensor) {
  return owi_stored(call, owi_addresses_from(tensor->data, 0));
}

// ---- Indices

#define WIDEN(type)                                                                    \
  for (ptrdiff_t k = 0; k < count; ++k) {                                              \
    type element;                                                                      \
    memcpy(&element, owi_pointer((uintptr_t)owi_entry(addresses, k)), sizeof element); \
    entries[k] = (int64_t)element;                                                     \
  }                                                                                    \
  break

static void widen(int64_t *restrict entries, ow_dtype dtype, owi_column addresses,
                  ptrdiff_t count) {
  switch (dtype) {
  case OW_BOOL:
  case OW_UINT8: WIDEN(uint8_t);
  case OW_INT8: WIDEN(int8_t); // NOLINT(bugprone-signed-char-misuse)
  case OW_UINT16: WIDEN(uint16_t);
  case OW_INT16: WIDEN(int16_t);
  case OW_UINT32: WIDEN(uint32_t);
  case OW_INT32: WIDEN(int32_t);
  default: WIDEN(int64_t);
  }
}

// The CPU's own prefetching stops while a batch does its arithmetic.
static void fetch_next(owi_column addresses, ptrdiff_t count) {
  const ptrdiff_t bytes =
      (uint64_t)addresses.step <= OWI_LINE ? count * (ptrdiff_t)addresses.step : 0;
  for (ptrdiff_t at = 0; at < bytes; at += OWI_LINE) {
    __builtin_prefetch(owi_pointer((uintptr_t)addresses.first + (uintptr_t)(bytes + at)));
  }
}

owi_column owi_cell_values(owi_call *call, const char *name, owi_cells cells) {
  const owi_column addresses = cells.addresses;
  const ow_dtype dtype = cells.dtype;
  const owi_batch *batch = owi_batch_of(call);
  const owi_slots free = batch->free;
  if (owi_is_uniform(addresses) || !owi_dtype_in(dtype, OWI_INTEGRAL_DTYPES) || !owi_ok(call)) {
    const owi_cell first = {owi_pointer((uintptr_t)owi_entry(addresses, 0)), dtype};
    return owi_uniform(owi_cell_value(call, name, first));
  }
  fetch_next(addresses, batch->count);
  if (dtype == OW_INT64 && addresses.step == sizeof(int64_t) &&
      addresses.first % (int64_t)sizeof(int64_t) == 0) {
    return (owi_column){.at = (int64_t *)owi_pointer((uintptr_t)addresses.first),
                        .step = OWI_NO_STEP};
  }
  if (owi_width(dtype) < sizeof(int64_t) && addresses.step == (int64_t)owi_width(dtype)) {
    int64_t *cast = (int64_t *)start_of(owi_packed_cells(call, OW_INT64, cells).addresses);
    return owi_ok(call) ? owi_keep_only(call, free, (owi_column){.at = cast, .step = OWI_NO_STEP})
                        : owi_uniform(0);
  }
  owi_column values = owi_new_column(call, sizeof(int64_t));
  if (!owi_ok(call)) {
    return values;
  }
  widen(values.at, dtype, addresses, batch->count);
  if (dtype == OW_BOOL) {
    values = owi_on_columns(call, OWI_INT_UNEQUAL, values, owi_uniform(0));
  } else if (dtype == OW_UINT64) {
    OWI_FOR_EACH_ACTIVE(call, k) {
      if (values.at[k] < 0) {
        owi_read_integer(call, name, &values.at[k], dtype); // For its message.
      }
    }
  }
  return owi_keep_only(call, free, values);
}

// ---- Elements

static ptrdiff_t step_of(owi_column addresses) {
  return owi_is_stored(addresses) ? 0 : (ptrdiff_t)addresses.step;
}

// The pick kernels would scale each address, and keep a stride for each side.
OWI_INLINE void gather(char *restrict to, const int64_t *restrict from, ptrdiff_t count,
                       size_t width) {
#pragma GCC unroll 4
  for (ptrdiff_t k = 0; k < count; ++k) {
    memcpy(to + (size_t)k * width, owi_pointer((uintptr_t)from[k]), width);
  }
}

// Moves `count` elements in order, with at most one side's addresses stored.
static void pick(owi_pick_kernel *kernel, owi_column to, owi_column from, ptrdiff_t count) {
  static const int64_t zero = 0;
  const bool is_listed = owi_is_stored(to) || owi_is_stored(from);
  kernel(&(owi_picks){.to = owi_is_stored(to) ? 0 : (uintptr_t)to.first,
                      .from = owi_is_stored(from) ? 0 : (uintptr_t)from.first,
                      .indices = (uintptr_t)(owi_is_stored(to) ? to.at
                                             : is_listed       ? from.at
                                                               : &zero),
                      .scale = 1,
                      .rows = {.extent = 1},
                      .columns = {count, step_of(to), step_of(from), is_listed ? sizeof zero : 0}});
}

int64_t owi_repeated(const void *element, size_t width) {
  int64_t copies = 0;
  for (size_t byte = 0; byte < sizeof copies; ++byte) {
    ((char *)&copies)[byte] = ((const char *)element)[byte & (width - 1)];
  }
  return copies;
}

// The addresses of a copy of the elements, side by side.
static owi_column pack(owi_call *call, size_t width, owi_column addresses, ptrdiff_t count) {
  if (addresses.step == (int64_t)width) {
    return addresses;
  }
  if (owi_is_uniform(addresses) && width <= sizeof(int64_t) && owi_ok(call)) {
    const owi_column copies = owi_uniform(owi_repeated(start_of(addresses), width));
    return owi_addresses_from(owi_stored(call, copies).at, width);
  }
  const owi_column packed = owi_addresses_from(owi_new_column(call, width).at, width);
  if (!owi_ok(call)) {
    return packed;
  }
  switch (owi_is_stored(addresses) ? width : 0) {
  case 1: gather(start_of(packed), addresses.at, count, 1); break;
  case 2: gather(start_of(packed), addresses.at, count, 2); break;
  case 4: gather(start_of(packed), addresses.at, count, 4); break;
  case 8: gather(start_of(packed), addresses.at, count, 8); break;
  default: pick(owi_find_fixed_pick(false, width, true), packed, addresses, count);
  }
  return packed;
}

owi_cells owi_packed_cells(owi_call *call, ow_dtype to, owi_cells cells) {
  const ptrdiff_t count = owi_batch_of(call)->count;
  cells.addresses = pack(call, owi_width(cells.dtype), cells.addresses, count);
  while (cells.dtype != to && owi_ok(call)) {
    const owi_link link = owi_first_link(owi_walk_of(call)->builder->isa, to, cells.dtype);
    const owi_cells cast = owi_new_cells(call, link.dtype);
    if (owi_ok(call)) {
      link.kernel(start_of(cast.addresses), start_of(cells.addresses), (size_t)count);
    }
    cells = cast;
  }
  return cells;
}

void owi_blend_cells(owi_call *call, owi_cells to, owi_column chosen, owi_column other) {
  const owi_batch *batch = owi_batch_of(call);
  const owi_slots free = batch->free;
  const owi_cells mask = owi_packed_cells(
      call, OW_BOOL, (owi_cells){owi_addresses_from(batch->active.at, sizeof(int64_t)), OW_INT64});
  if (owi_ok(call)) {
    owi_blend_row(
        owi_walk_of(call)->builder->isa,
        &(owi_selection){.to = start_of(to.addresses),
                         .sources = {{start_of(other), 0, other.step != 0 ? SIZE_MAX : 0},
                                     {start_of(chosen), 0, chosen.step != 0 ? SIZE_MAX : 0}},
                         .condition = (uintptr_t)mask.addresses.first,
                         .rows = 1,
                         .columns = (size_t)batch->count,
                         .width = owi_width(to.dtype)});
    owi_keep_slots(call, free, 0);
  }
}

void owi_gather_cells(owi_call *call, ow_dtype to, owi_cells cells) {
  if (owi_check_cast(call, to, cells.dtype) && call->writing) {
    cells = cells.dtype == to ? cells : owi_packed_cells(call, to, cells);
    owi_assign(call, &owi_batch_of(call)->source, cells.addresses);
  }
}

void owi_gather_scalar(owi_call *call, ow_dtype to, ow_scalar value) {
  owi_element element;
  int64_t *kept = owi_new_column(call, owi_width(to)).at;
  if (owi_convert(call, "the value", &value, to, &element) && kept != NULL) {
    memcpy(kept, &element, owi_width(to));
    owi_gather_cells(call, to, (owi_cells){owi_addresses_from(kept, 0), to});
  }
}

static ow_scalar scalar_of(ow_dtype dtype, int64_t entry) {
  return dtype == OW_FLOAT64 ? ow_float_scalar(owi_float64_from_bits((uint64_t)entry))
                             : ow_int_scalar(entry);
}

// Numbers fit if the least and the greatest do, and any that are not finite.
static void check_fit(owi_call *call, ow_dtype to, ow_dtype from, owi_column numbers) {
  const int64_t infinity = (int64_t)owi_float64_bits(__builtin_inf());
  const int64_t flipped = from == OW_FLOAT64 ? INT64_MAX : 0; // Orders negative floats as ints.
  owi_range range = {INT64_MAX, INT64_MIN};
  int64_t checked = 0;
  OWI_FOR_EACH_ACTIVE(call, k) {
    const int64_t entry = numbers.at[k];
    if ((entry & flipped) < infinity) {
      owi_include(&range, entry ^ (entry < 0 ? flipped : 0));
    } else if (entry != checked) {
      checked = entry;
      owi_check_fits(call, "the value", (ow_scalar[]){scalar_of(from, entry)}, to);
    }
  }
  const int64_t ends[] = {range.low, range.high};
  for (size_t k = 0; k < OWI_COUNT(ends) && range.low <= range.high; ++k) {
    const ow_scalar end = scalar_of(from, ends[k] ^ (ends[k] < 0 ? flipped : 0));
    owi_check_fits(call, "the value", &end, to);
  }
}

void owi_gather_numbers(owi_call *call, ow_dtype to, ow_dtype from, owi_column numbers) {
  if (owi_is_uniform(numbers)) {
    owi_gather_scalar(call, to, scalar_of(from, numbers.first));
    return;
  }
  numbers = owi_stored(call, numbers);
  if (!call->writing) {
    check_fit(call, to, from, numbers);
  } else if (owi_dtype_in(to, OWI_ARITHMETIC_DTYPES) && OWI_BUILT(from)) {
    owi_gather_cells(call, to, (owi_cells){owi_addresses_from(numbers.at, sizeof(int64_t)), from});
  } else { // There is no kernel.
    const size_t width = owi_width(to);
    char *elements = (char *)owi_new_column(call, width).at;
    OWI_FOR_EACH_ACTIVE(call, k) {
      owi_element element;
      owi_scalar_to_element((ow_scalar[]){scalar_of(from, numbers.at[k])}, to, &element);
      memcpy(elements + (size_t)k * width, &element, width);
    }
    owi_gather_cells(call, to, (owi_cells){owi_addresses_from(elements, width), to});
  }
}

// Replaces two columns by the entries of the active points. Returns how many those are.
static ptrdiff_t drop_inactive(owi_call *call, owi_column *a, owi_column *b) {
  const owi_batch *batch = owi_batch_of(call);
  const owi_column given[] = {owi_stored(call, *a), owi_stored(call, *b)};
  *a = owi_new_column(call, sizeof(int64_t));
  *b = owi_new_column(call, sizeof(int64_t));
  const int64_t *active = batch->active.at;
  int64_t *const kept[] = {a->at, b->at};
  ptrdiff_t count = 0;
  for (ptrdiff_t k = 0, end = owi_ok(call) ? batch->count : 0; k < end; ++k) {
    kept[0][count] = given[0].at[k];
    kept[1][count] = given[1].at[k];
    count += (ptrdiff_t)active[k];
  }
  return count;
}

void owi_scatter(owi_call *call, owi_store store, owi_cells cells) {
  owi_batch *batch = owi_batch_of(call);
  owi_column addresses = cells.addresses;
  owi_column source = batch->source;
  batch->source = OWI_UNSET;
  const bool adds = store != OWI_ASSIGN;
  if ((adds && !owi_check_addable(call, cells.dtype)) || !call->writing || !owi_ok(call)) {
    return;
  }
  const size_t width = owi_width(cells.dtype);
  const bool is_masked = owi_is_stored(batch->active);
  if (!adds && addresses.step == (int64_t)width && is_masked) {
    source = owi_is_uniform(source) ? source : pack(call, width, source, batch->count);
    owi_blend_cells(call, cells, source, addresses);
    return;
  }
  const ptrdiff_t count = is_masked ? drop_inactive(call, &addresses, &source) : batch->count;
  const bool fills = owi_is_uniform(source) && addresses.step == (int64_t)width;
  if (fills || owi_is_stored(source)) {
    source = pack(call, width, source, count);
  }
  if (!owi_ok(call)) {
    return;
  }
  if (!adds && addresses.step == (int64_t)width && source.step == (int64_t)width) {
    memmove(start_of(addresses), start_of(source), (size_t)count * width);
  } else {
    pick(adds ? owi_find_adders_portable(cells.dtype).scatter
              : owi_find_fixed_pick(true, width, true),
         addresses, source, count);
  }
}

void owi_scatter_to_sums(owi_call *call, owi_sums *sums, owi_cells cells) {
  if (!call->writing || !OWI_BUILT_IN(cells.dtype, OWI_HALF_DTYPES)) {
    owi_scatter(call, OWI_ACCUMULATE, cells);
    return;
  }
  const owi_column source = owi_batch_of(call)->source;
  OWI_FOR_EACH_ACTIVE(call, k) {
    const ptrdiff_t offset = (ptrdiff_t)owi_entry(cells.addresses, k) - (ptrdiff_t)sums->origin;
    float *total = owi_total_at(sums, offset / (ptrdiff_t)sizeof(uint16_t));
    if (total != NULL) {
      *total += owi_half_at(owi_pointer((uintptr_t)owi_entry(source, k)), cells.dtype);
    }
  }
}
