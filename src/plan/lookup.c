#include "plan/lookup.h"

#include "plan/place.h"

#include <string.h>

// ---- Ranges

static bool is_constant(const owi_walk *walk, int lookup) {
  for (int axis = 0; axis < walk->rank; ++axis) {
    if (owi_varies_along(walk, OWI_MAX_AXES + lookup, axis)) {
      return false;
    }
  }
  return true;
}

static void scan(owi_call *call, int lookup) {
  owi_walk *walk = call->walk;
  if ((walk->scanned >> lookup & 1U) == 0) {
    owi_lookup *array = &walk->lookups->at[lookup];
    array->range = owi_scan_indices(call->context, array, walk->extents, walk->rank);
    walk->scanned |= (uint8_t)(1U << lookup);
  }
}

static owi_travel travel(owi_call *call, int lookup) {
  const owi_walk *walk = call->walk;
  if (is_constant(walk, lookup)) {
    return (owi_travel){0, 0};
  }
  scan(call, lookup);
  const owi_lookup *array = &walk->lookups->at[lookup];
  const int64_t value = walk->lookups->origins[lookup].value;
  return array->wrap != 0 && array->range.low < 0
             ? owi_room(value, 0, array->wrap - 1)
             : owi_room(value, array->range.low, array->range.high);
}

owi_move *owi_prepare_lookups(owi_lookups *lookups) {
  lookups->travel = travel;
  return lookups->batch;
}

// ---- New lookups

static size_t entries_in_use(const owi_walk *walk) {
  return walk->lookup_count > 0 ? walk->lookups->entries_end[walk->lookup_count - 1] : 0;
}

// Completes the next lookup, whose strides are set.
static owi_form add_lookup(owi_walk *walk, const void *indices, bool wide, int64_t first_value,
                           size_t entries) {
  owi_lookups *lookups = walk->lookups;
  const int k = walk->lookup_count;
  lookups->at[k].indices = indices;
  lookups->at[k].wide = wide;
  lookups->at[k].wrap = 0;
  lookups->at[k].to = lookups->at[k].from = 0;
  lookups->origins[k].value = first_value;
  lookups->origins[k].name = NULL;
  lookups->entries_end[k] = entries_in_use(walk) + entries;
  ++walk->lookup_count;
  owi_form form = owi_start_form(walk, first_value, OWI_FAR);
  owi_add_term(walk, &form, OWI_MAX_AXES + k, 1);
  return form;
}

// ---- Tables

static bool sum_varies_along(const owi_walk *walk, const owi_sum *sum, int axis) {
  bool varies = sum->slopes[axis] != 0 && walk->extents[axis] > 1;
  for (int variable = OWI_MAX_AXES; variable < OWI_MAX_AXES + walk->lookup_count; ++variable) {
    varies |= sum->slopes[variable] != 0 && owi_varies_along(walk, variable, axis);
  }
  return varies;
}

// Shrinks the box, from the outside in, until `sum` has at most `room` points to tell apart.
static void fit_table(owi_walk *walk, const owi_sum *sum, ptrdiff_t room) {
  int axis = walk->rank - 1;
  for (; axis >= 0; --axis) {
    if (sum_varies_along(walk, sum, axis)) {
      if (walk->extents[axis] > room) {
        break;
      }
      room /= walk->extents[axis];
    }
  }
  for (int outer = 0; outer <= axis; ++outer) {
    if (sum_varies_along(walk, sum, outer)) {
      owi_cut_axis(walk, outer, outer == axis ? room : 1);
    }
  }
}

// Adds a lookup's term to each entry of a table that has `extents`, in row-major order.
static void add_looked_up(const owi_walk *walk, int lookup, uint64_t slope,
                          const ptrdiff_t *extents, owi_table table) {
  const owi_lookup *array = &walk->lookups->at[lookup];
  const uint64_t origin = (uint64_t)walk->lookups->origins[lookup].value;
  ptrdiff_t point[OWI_MAX_AXES] = {0};
  const char *element = array->indices;
  for (size_t k = 0; k < table.count; ++k) {
    int64_t index = 0;
    if (array->wide) {
      memcpy(&index, element, sizeof index);
    } else {
      int32_t narrow = 0;
      memcpy(&narrow, element, sizeof narrow);
      index = narrow;
    }
    index += index < 0 ? array->wrap : 0;
    table.at[k] = (int64_t)((uint64_t)table.at[k] + slope * ((uint64_t)index - origin));
    for (int axis = walk->rank - 1; axis >= 0; --axis) {
      if (++point[axis] < extents[axis]) {
        element += array->strides[axis];
        break;
      }
      element -= array->strides[axis] * (extents[axis] - 1);
      point[axis] = 0;
    }
  }
}

// Continues the first `period` entries through the table, adding `slope` each time round.
static void repeat_with_slope(owi_table table, size_t period, uint64_t slope) {
  if (OW_SIMD && period == 1) { // The usual case, in a form that compilers vectorise.
    uint64_t value = (uint64_t)table.at[0];
    for (size_t k = 0; k < table.count; ++k, value += slope) {
      table.at[k] = (int64_t)value;
    }
    return;
  }
  for (size_t k = period; k < table.count; ++k) {
    table.at[k] = (int64_t)((uint64_t)table.at[k - period] + slope);
  }
}

static owi_table tabulate_sum(owi_call *call, const owi_sum *sum) {
  owi_walk *walk = call->walk;
  owi_table table = {walk->lookups->entries + entries_in_use(walk), 0};
  if (!owi_ok(call)) {
    return table;
  }
  // A table leaves half of the room to later ones. A single value needs no lookup at all.
  const bool has_lookup = walk->lookup_count < OWI_MAX_LOOKUPS;
  const size_t room = has_lookup ? (OWI_MAX_ENTRIES - entries_in_use(walk)) / 2 : 0;
  fit_table(walk, sum, room > 1 ? (ptrdiff_t)room : 1);

  ptrdiff_t extents[OWI_MAX_AXES];
  table.at[table.count++] = (int64_t)sum->value;
  for (int axis = walk->rank - 1; axis >= 0; --axis) {
    const size_t inner = table.count;
    extents[axis] = sum_varies_along(walk, sum, axis) ? walk->extents[axis] : 1;
    if (has_lookup) {
      walk->lookups->at[walk->lookup_count].strides[axis] =
          extents[axis] > 1 ? (ptrdiff_t)(inner * sizeof(int64_t)) : 0;
    }
    table.count *= (size_t)extents[axis];
    repeat_with_slope(table, inner, sum->slopes[axis]);
  }
  for (int k = 0; k < walk->lookup_count; ++k) {
    if (sum->slopes[OWI_MAX_AXES + k] != 0) {
      add_looked_up(walk, k, sum->slopes[OWI_MAX_AXES + k], extents, table);
    }
  }
  return table;
}

owi_table owi_tabulate(owi_call *call, owi_form form) {
  owi_sum sum = {0};
  owi_add_form(call->walk, &sum, form, 1);
  return tabulate_sum(call, &sum);
}

owi_form owi_look_up(owi_call *call, owi_table table) {
  owi_walk *walk = call->walk;
  if (!owi_ok(call)) {
    return owi_const(0);
  }
  if (walk->lookup_count == OWI_MAX_LOOKUPS || entries_in_use(walk) == OWI_MAX_ENTRIES) {
    return owi_const(table.at[0]);
  }
  return add_lookup(walk, table.at, true, table.at[0], table.count);
}

// ---- Index tensors

// Whether the engine can read the indices where they are.
static bool is_direct(const owi_walk *walk, const owi_place *place) {
  bool direct = walk->lookup_count < OWI_MAX_LOOKUPS &&
                (place->tensor->dtype == OW_INT64 || place->tensor->dtype == OW_INT32);
  for (int k = 0; k < walk->lookup_count; ++k) {
    direct &= place->offset.slopes[OWI_MAX_AXES + k] == 0;
  }
  return direct;
}

static owi_form load_directly(owi_call *call, const owi_place *place) {
  owi_walk *walk = call->walk;
  for (int axis = 0; axis < walk->rank; ++axis) {
    walk->lookups->at[walk->lookup_count].strides[axis] =
        walk->extents[axis] > 1 ? owi_byte_stride(place, axis) : 0;
  }
  const char *first = owi_address(place);
  const ow_dtype dtype = place->tensor->dtype;
  return add_lookup(walk, first, dtype == OW_INT64,
                    owi_read_integer(call, place->name, first, dtype), 0);
}

static owi_form load_into_table(owi_call *call, const owi_place *place) {
  const ow_tensor *tensor = place->tensor;
  const owi_table table = tabulate_sum(call, &place->offset);
  for (size_t k = 0; k < table.count; ++k) {
    const char *element =
        (const char *)tensor->data + table.at[k] * (int64_t)owi_width(tensor->dtype);
    table.at[k] = owi_read_integer(call, place->name, element, tensor->dtype);
  }
  return owi_look_up(call, table);
}

static owi_list first_position(const owi_place *place) {
  owi_list position;
  position.count = place->coordinate.count;
  for (size_t d = 0; d < position.count; ++d) {
    position.at[d] = place->coordinate.at[d].value;
  }
  return position;
}

owi_form owi_load(owi_call *call, const owi_place *place) {
  owi_walk *walk = call->walk;
  if (!owi_ok(call)) {
    return owi_const(0);
  }
  const owi_form form =
      is_direct(walk, place) ? load_directly(call, place) : load_into_table(call, place);
  if (form.count > 0) {
    owi_origin *origin = &walk->lookups->origins[walk->lookup_count - 1];
    origin->name = place->name;
    origin->position = first_position(place);
  }
  return form;
}

owi_form owi_load_wrapped(owi_call *call, const owi_place *place, int64_t size) {
  owi_walk *walk = call->walk;
  owi_form form = owi_load(call, place);
  if (!owi_ok(call)) {
    return form;
  }
  const int64_t wrapped = owi_wrap_index(call, form.value, size);
  if (!owi_ok(call)) {
    const owi_list position = first_position(place);
    owi_add_to_message(call, ", at %s%D", place->name, owi_items(&position));
    return owi_const(0);
  }
  owi_confine(call, form, owi_room(form.value, -size, size - 1));
  form.value = wrapped;
  if (form.count > 0) {
    walk->lookups->at[walk->lookup_count - 1].wrap = size;
    walk->lookups->origins[walk->lookup_count - 1].value = form.value;
  }
  return form;
}

// ---- Moves

static void run_waiting_move(owi_call *call) {
  owi_lookups *lookups = call->walk->lookups;
  owi_run_indexed(call->context, call->walk->move, lookups->at, lookups->used, lookups->write);
}

// The engine adds whole indices to a pointer, where a form adds their distance from the first.
static char *before_index(const char *pointer, int64_t index, ptrdiff_t stride) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the tensor.
  return (char *)((uintptr_t)pointer - (uintptr_t)index * (uintptr_t)stride);
}

void owi_store_indexed(owi_call *call, owi_store store, const owi_place *place) {
  owi_walk *walk = call->walk;
  owi_lookups *lookups = walk->lookups;
  owi_move *move = walk->move;
  if (!owi_aim(call, move, place) ||
      (store == OWI_ACCUMULATE && !owi_check_addable(call, move->to_dtype))) {
    return;
  }
  bool may_collide = walk->order == OWI_IN_ORDER && !owi_writes_once(move);
  lookups->used = 0;
  for (int k = 0; k < walk->lookup_count; ++k) {
    owi_lookup *array = &lookups->at[k];
    array->to = owi_byte_stride(place, OWI_MAX_AXES + k);
    if ((array->to != 0 || array->from != 0) && !is_constant(walk, k)) {
      scan(call, k);
      may_collide |= walk->order == OWI_IN_ORDER && array->to != 0;
      move->to = before_index(move->to, lookups->origins[k].value, array->to);
      move->from = before_index(move->from, lookups->origins[k].value, array->from);
      lookups->at[lookups->used++] = *array;
    }
  }
  if (lookups->used == 0 && store == OWI_ASSIGN && !may_collide) {
    owi_write_to(call, place);
    return;
  }
  lookups->write = store == OWI_ACCUMULATE ? OWI_ADD_IN_ORDER
                   : may_collide           ? OWI_WRITE_IN_ORDER
                                           : OWI_WRITE_ONCE;
  walk->finish = run_waiting_move;
}
