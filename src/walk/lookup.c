#include "walk/lookup.h"

#include "common/address.h"
#include "common/layout.h"
#include "common/mask.h"
#include "lower/scan.h"
#include "walk/recorder.h"

// ---- Ranges

bool owi_lookup_varies(owi_call *call, int lookup) {
  owi_walk *walk = owi_walk_of(call);
  if (owi_is_assumed(walk, OWI_MAX_AXES + lookup)) {
    return true;
  }
  bool moves = false;
  for (int axis = 0; axis < walk->rank; ++axis) {
    moves |= owi_varies_along(walk, OWI_MAX_AXES + lookup, axis);
  }
  if (moves && (walk->scanned >> lookup & 1U) == 0) {
    owi_lookup *array = &walk->lookups->at[lookup];
    if (owi_has_unlisted(walk)) {
      owi_list_trues_instead(walk);
      return false;
    }
    array->range = owi_scan_indices(call->preparing ? NULL : call->context, walk->builder->isa,
                                    &array->indices, walk->extents, walk->rank);
    walk->scanned |= (uint8_t)(1U << lookup);
  }
  return moves;
}

static owi_margins margins(owi_call *call, int lookup) {
  const owi_lookups *lookups = owi_walk_of(call)->lookups;
  if (!owi_lookup_varies(call, lookup)) {
    return (owi_margins){0, 0};
  }
  const owi_lookup *array = &lookups->at[lookup];
  const int64_t value = lookups->origins[lookup].value;
  return array->wrap != 0 && array->range.low < 0
             ? owi_margins_of(value, 0, array->wrap - 1)
             : owi_margins_of(value, array->range.low, array->range.high);
}

// The dry run adds the checks, so that they come before any write.
static void check_assumptions(owi_call *call) {
  const owi_walk *walk = owi_walk_of(call);
  call->replay = true;
  for (int k = 0; k < walk->lookup_count && owi_ok(call) && !call->writing && !walk->again; ++k) {
    const owi_lookup *array = &walk->lookups->at[k];
    if (owi_is_assumed(walk, OWI_MAX_AXES + k)) {
      const owi_recorder *recorder = walk->builder->recorder;
      (recorder != NULL ? recorder->range_check : owi_lower_range_check)(
          walk->builder, &array->indices, walk->extents, walk->rank, array->range);
    }
  }
}

// ---- New lookups

// Completes the next lookup, whose indices are set.
static owi_form add_lookup(owi_walk *walk, int64_t first_value, size_t entries) {
  owi_lookups *lookups = walk->lookups;
  const int k = walk->lookup_count;
  lookups->at[k].wrap = 0;
  lookups->at[k].to = lookups->at[k].from = 0;
  lookups->origins[k].value = first_value;
  lookups->origins[k].name = NULL;
  lookups->entries_end[k] = owi_entries_in_use(walk) + entries;
  ++walk->lookup_count;
  owi_form form = owi_start_form(walk, first_value, (owi_margins){OWI_UNBOUNDED, OWI_UNBOUNDED});
  owi_add_term(walk, &form, OWI_MAX_AXES + k, 1);
  return form;
}

// ---- Tables

// Longer ones would leave the first-level cache.
#define LONGEST_TABLE 1024

static owi_axes axes_of(const owi_walk *walk, const owi_sum *sum) {
  owi_axes axes = 0;
  for (int variable = 0; variable < OWI_MAX_AXES + walk->lookup_count; ++variable) {
    for (int axis = 0; sum->slopes[variable] != 0 && axis < walk->rank; ++axis) {
      axes |= (owi_axes)owi_varies_along(walk, variable, axis) << axis;
    }
  }
  return axes;
}

// Shrinks the box, from the outside in, until it has at most `room` points along `axes`.
static void fit_table(owi_walk *walk, owi_axes axes, ptrdiff_t room) {
  int axis = walk->rank - 1;
  for (; axis >= 0; --axis) {
    if (owi_has_axis(axes, axis)) {
      if (walk->extents[axis] > room) {
        break;
      }
      room /= walk->extents[axis];
    }
  }
  for (int outer = 0; outer <= axis; ++outer) {
    if (owi_has_axis(axes, outer)) {
      owi_cut_axis(walk, outer, outer == axis ? room : 1);
    }
  }
}

// Adds a lookup's term to each entry of a table that has `extents`, in row-major order.
static void add_looked_up(const owi_walk *walk, int lookup, uint64_t slope,
                          const ptrdiff_t *extents, owi_table table) {
  const owi_lookup *array = &walk->lookups->at[lookup];
  const uint64_t origin = (uint64_t)walk->lookups->origins[lookup].value;
  const bool wide = array->indices.dtype == OW_INT64;
  const int64_t wrap = array->wrap;
  int inner = walk->rank - 1;
  while (inner >= 0 && extents[inner] == 1) {
    --inner;
  }
  const ptrdiff_t length = inner >= 0 ? extents[inner] : 1;
  const ptrdiff_t stride = inner >= 0 ? array->indices.strides[inner] : 0;
  ptrdiff_t point[OWI_MAX_AXES] = {0};
  uintptr_t first = array->indices.at.offset;
  for (int64_t *row = table.at; row < table.at + table.count; row += length) {
    const bool is_plain = !OWI_LEAN && wide && wrap == 0 && slope == 1 && stride == sizeof *row;
    for (ptrdiff_t k = 0; is_plain && k < length; ++k) { // In a form that compilers vectorise.
      const uint64_t index = (uint64_t)owi_index_at(first + (uintptr_t)k * sizeof *row, true);
      row[k] = (int64_t)((uint64_t)row[k] + index - origin);
    }
    for (ptrdiff_t k = 0; !is_plain && k < length; ++k) {
      int64_t index = owi_index_at(first + (uintptr_t)(k * stride), wide);
      index += index < 0 ? wrap : 0;
      row[k] = (int64_t)((uint64_t)row[k] + slope * ((uint64_t)index - origin));
    }
    for (int axis = inner - 1; axis >= 0; --axis) {
      if (++point[axis] < extents[axis]) {
        first += (uintptr_t)array->indices.strides[axis];
        break;
      }
      first -= (uintptr_t)(array->indices.strides[axis] * (extents[axis] - 1));
      point[axis] = 0;
    }
  }
}

// Continues the first `period` entries through the table, adding `slope` each time round.
static void repeat_with_slope(owi_table table, size_t period, uint64_t slope) {
  if (!OWI_LEAN && period == 1) { // The usual case, in a form that compilers vectorise.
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

// Lists the values of `sum` at `at`, and returns how many there are.
static size_t list_values(const owi_walk *walk, const owi_sum *sum, const ptrdiff_t *extents,
                          int64_t *at) {
  owi_table table = {at, 1};
  at[0] = (int64_t)sum->value;
  for (int axis = walk->rank - 1; axis >= 0; --axis) {
    const size_t inner = table.count;
    table.count *= (size_t)extents[axis];
    repeat_with_slope(table, inner, sum->slopes[axis]);
  }
  for (int k = owi_has_unlisted(walk); k < walk->lookup_count; ++k) {
    if (sum->slopes[OWI_MAX_AXES + k] != 0) {
      add_looked_up(walk, k, sum->slopes[OWI_MAX_AXES + k], extents, table);
    }
  }
  return table.count;
}

static owi_table tabulate_sums(owi_call *call, const owi_sum *sums, size_t count) {
  owi_walk *walk = owi_walk_of(call);
  owi_lookups *lookups = walk->lookups;
  owi_table table = {lookups->entries + owi_entries_in_use(walk), 0};
  if (owi_has_unlisted(walk)) {
    owi_list_trues_instead(walk);
  }
  owi_axes axes = 0;
  for (const owi_sum *sum = sums; sum < sums + count; ++sum) {
    axes |= axes_of(walk, sum);
    for (int variable = OWI_MAX_AXES; variable < OWI_MAX_AXES + walk->lookup_count; ++variable) {
      if (sum->slopes[variable] != 0 && owi_is_assumed(walk, variable)) {
        owi_may_read(call);
      }
    }
  }
  if (!owi_ok(call)) {
    return table;
  }
  // A table leaves half of the room to later ones. A single value needs no lookup at all.
  const bool has_lookup = walk->lookup_count < OWI_MAX_LOOKUPS;
  const size_t left = has_lookup ? lookups->room - owi_entries_in_use(walk) : 0;
  const size_t room = left / (count > 2 ? count : 2);
  fit_table(walk, axes, room < 1 ? 1 : room < LONGEST_TABLE ? (ptrdiff_t)room : LONGEST_TABLE);

  owi_operand indices = {.at = owi_absolute(table.at), .dtype = OW_INT64};
  ptrdiff_t extents[OWI_MAX_AXES];
  ptrdiff_t stride = sizeof(int64_t);
  for (int axis = walk->rank - 1; axis >= 0; --axis) {
    extents[axis] = owi_has_axis(axes, axis) ? walk->extents[axis] : 1;
    indices.strides[axis] = extents[axis] > 1 ? stride : 0;
    stride *= extents[axis];
  }
  if (has_lookup) {
    lookups->at[walk->lookup_count].indices = indices;
  }
  for (size_t k = 0; k < count; ++k) {
    table.count = list_values(walk, &sums[k], extents, table.at + k * table.count);
  }
  return table;
}

owi_table owi_tabulate(owi_call *call, owi_form form) {
  owi_sum sum = {0};
  owi_add_form(owi_walk_of(call), &sum, form, 1);
  return tabulate_sums(call, &sum, 1);
}

owi_table owi_tabulate_all(owi_call *call, owi_forms keys) {
  owi_sum sums[OWI_MAX_KEYS] = {{0}};
  for (size_t k = 0; k < keys.count; ++k) {
    owi_add_form(owi_walk_of(call), &sums[k], keys.at[k], 1);
  }
  return tabulate_sums(call, sums, keys.count);
}

owi_form owi_look_up(owi_call *call, owi_table table) {
  owi_walk *walk = owi_walk_of(call);
  if (!owi_ok(call)) {
    return owi_const(0);
  }
  if (walk->lookup_count == OWI_MAX_LOOKUPS || owi_entries_in_use(walk) == walk->lookups->room) {
    return owi_const(table.at[0]);
  }
  return add_lookup(walk, table.at[0], table.count);
}

// ---- Masks

// Fewer true elements than this are simply listed.
#define MANY_TRUES 16

static bool counts_along_first_axis(const owi_walk *walk, owi_form n) {
  return n.count == 1 && walk->variables[n.first] == 0 && walk->slopes[n.first] == 1 &&
         walk->extents[0] >= MANY_TRUES;
}

static bool is_flat(const ow_tensor *mask) {
  int rank = mask->rank;
  return owi_last_stretch(mask, &rank).stride == 1 && rank == 0;
}

owi_form owi_form_nth_true(owi_call *call, const ow_tensor *mask, owi_form n) {
  owi_walk *walk = owi_walk_of(call);
  if (OWI_LEAN || walk->cautious || walk->lookup_count > 0 || !counts_along_first_axis(walk, n) ||
      !is_flat(mask)) {
    const owi_table table = owi_tabulate(call, n);
    owi_nth_trues(call, mask, table.at, table.count);
    return owi_look_up(call, table);
  }
  const int64_t first = owi_nth_true(call, mask, n.value);
  const int64_t last = owi_nth_true(call, mask, n.value + (walk->extents[0] - 1));
  if (!owi_ok(call)) {
    return owi_const(0);
  }
  owi_lookup *trues = &walk->lookups->at[0];
  trues->indices = (owi_operand){owi_absolute((const char *)mask->data + first), OW_BOOL, {1}};
  trues->range = (owi_range){first, last};
  walk->scanned = 1;
  return add_lookup(walk, first, 0);
}

// ---- Index tensors

// Whether steps can read the indices where they are.
static bool is_direct(const owi_walk *walk, const owi_place *place) {
  bool direct = walk->lookup_count < OWI_MAX_LOOKUPS &&
                (place->tensor->dtype == OW_INT64 || place->tensor->dtype == OW_INT32);
  for (int k = 0; k < walk->lookup_count; ++k) {
    direct &= place->offset.slopes[OWI_MAX_AXES + k] == 0;
  }
  return direct;
}

static owi_form load_directly(owi_call *call, const owi_place *place) {
  owi_walk *walk = owi_walk_of(call);
  owi_lookup *array = &walk->lookups->at[walk->lookup_count];
  array->indices = owi_operand_at(walk, place);
  if (!call->preparing) {
    return add_lookup(
        walk, owi_read_integer(call, place->name, owi_first_element(place), place->tensor->dtype),
        0);
  }
  array->range = (owi_range){-INT64_MAX, INT64_MAX};
  walk->assumed |= (uint8_t)(1U << walk->lookup_count);
  call->assumes_contents = true;
  return add_lookup(walk, 0, 0);
}

static owi_form load_into_table(owi_call *call, const owi_place *place) {
  const ow_tensor *tensor = place->tensor;
  const owi_table table = tabulate_sums(call, &place->offset, 1);
  for (size_t k = 0; k < table.count && owi_ok(call); ++k) {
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
  owi_walk *walk = owi_walk_of(call);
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
  owi_walk *walk = owi_walk_of(call);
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
  // A plan that takes negative indices would be slower for all.
  owi_shrink_to(call, &form, owi_margins_of(form.value, call->preparing ? 0 : -size, size - 1));
  form.value = wrapped;
  if (form.count > 0) {
    walk->lookups->at[walk->lookup_count - 1].wrap = size;
    walk->lookups->origins[walk->lookup_count - 1].value = form.value;
  }
  return form;
}

// ---- What the walk reaches through pointers

static void keep_table(owi_call *call, int lookup) {
  const owi_walk *walk = owi_walk_of(call);
  const owi_table table = owi_table_of_lookup(walk->lookups, lookup);
  if (table.count > 0) {
    walk->lookups->at[lookup].indices.at =
        owi_add_constant(walk->builder, table.at, table.count * sizeof(int64_t));
  }
}

void owi_start_lookups(owi_lookups *lookups, int64_t *entries, size_t count) {
  lookups->entries = entries;
  lookups->room = count - OWI_MAX_KEYS;
  lookups->margins = margins;
  lookups->check_assumptions = check_assumptions;
  lookups->keep_table = keep_table;
  lookups->lower_gather = owi_lower_gather;
}
