// Whether elements share memory, within one tensor or between two.
//
// Both ask for steps along some axes that add up to a given distance. That is as hard as subset
// sum, so the search gives up after MOST_TRIES, and the elements count as shared. Strides that
// nest, as nearly all do, take one try each.
#include "common/layout.h"

enum { MOST_TRIES = 1 << 17 };

typedef struct axis {
  size_t stride; // Positive.
  size_t last;   // The most steps that can be taken.
} axis;

typedef struct axes {
  int count;
  axis at[2 * OW_MAX_RANK + 1]; // By rising stride.
} axes;

// Adds the dimensions that lead anywhere, with strides in `unit`s. Gives how far they reach.
static size_t add_axes(axes *all, const ow_tensor *tensor, size_t unit) {
  size_t reach = 0;
  for (int d = 0; d < tensor->rank; ++d) {
    const int64_t stride = tensor->strides[d];
    const axis added = {(size_t)owi_magnitude(stride) * unit, (size_t)tensor->sizes[d] - 1};
    if (added.stride != 0 && added.last != 0) {
      int place = all->count++;
      for (; place > 0 && all->at[place - 1].stride > added.stride; --place) {
        all->at[place] = all->at[place - 1];
      }
      all->at[place] = added;
      reach += added.stride * added.last;
    }
  }
  return reach;
}

// Whether steps along `all`, which together go as far as `reach`, may add up to `distance` in more
// than `known` ways. Each level tries only the steps that the narrower strides can complete.
static bool has_more_ways(const axes *all, size_t reach, size_t distance, int known) {
  size_t steps[OWI_COUNT(all->at)];
  int level = all->count; // Those from here on have taken their steps.
  for (int tries = 0; tries < MOST_TRIES; ++tries) {
    if (level > 0 && distance <= reach) {
      const axis *next = &all->at[--level];
      const size_t fitting = distance / next->stride;
      steps[level] = fitting < next->last ? fitting : next->last;
      distance -= steps[level] * next->stride;
      reach -= next->last * next->stride;
      continue;
    }
    if (distance == 0 && known-- == 0) {
      return true;
    }
    for (; level < all->count && (steps[level] == 0 || distance > reach); ++level) {
      distance += steps[level] * all->at[level].stride;
      reach += all->at[level].last * all->at[level].stride;
    }
    if (level == all->count) {
      return false;
    }
    --steps[level];
    distance += all->at[level].stride;
  }
  return true;
}

static bool is_row_major(const ow_tensor *tensor) {
  uint64_t span = 1;
  for (size_t d = (size_t)tensor->rank; d > 0; --d) {
    if (OWI_UNLIKELY(tensor->strides[d - 1] < (int64_t)span) && tensor->sizes[d - 1] > 1) {
      return false;
    }
    span += (uint64_t)tensor->strides[d - 1] * (uint64_t)(tensor->sizes[d - 1] - 1);
  }
  return true;
}

// Steps forward from the lowest element and back from the highest always meet in one way: with
// `last` steps in all along each axis. Any other way joins two coordinates.
static OWI_NOINLINE bool search_within(const ow_tensor *tensor) {
  for (int d = 0; d < tensor->rank; ++d) {
    if (tensor->strides[d] == 0 && tensor->sizes[d] > 1) {
      return true;
    }
  }
  axes all;
  all.count = 0;
  const size_t reach = add_axes(&all, tensor, 1);
  for (int k = 0; k < all.count; ++k) {
    all.at[k].last *= 2;
  }
  return has_more_ways(&all, 2 * reach, reach, 1);
}

bool owi_overlaps_itself(const ow_tensor *tensor) {
  return (OWI_FOR_SIZE || !is_row_major(tensor)) && search_within(tensor);
}

// Joins each axis to the one below if that can make up its stride. The same distances remain.
static void merge_axes(axes *all) {
  axis *kept = all->at;
  for (int k = 1; k < all->count; ++k) {
    const axis next = all->at[k];
    const size_t ratio = next.stride / kept->stride;
    if (ratio * kept->stride == next.stride && ratio - 1 <= kept->last) {
      kept->last += ratio * next.last;
    } else {
      *++kept = next;
    }
  }
  all->count = (int)(kept - all->at) + 1;
}

// Whether steps forward from the lowest byte of `a` meet steps back from the highest of `b`.
bool owi_share_elements(const ow_tensor *a, const ow_tensor *b) {
  owi_bytes a_span;
  owi_bytes b_span;
  if (!owi_find_span(a, &a_span) || !owi_find_span(b, &b_span)) {
    return true;
  }
  if (!owi_meet(a_span, b_span)) {
    return false;
  }
  const size_t a_width = owi_width(a->dtype);
  const size_t b_width = owi_width(b->dtype);
  axes all;
  all.count = 1;
  all.at[0] = (axis){1, a_width + b_width - 2}; // The bytes within the two elements.
  size_t reach = all.at[0].last;
  reach += add_axes(&all, a, a_width);
  reach += add_axes(&all, b, b_width);
  merge_axes(&all);
  return has_more_ways(&all, reach, b_span.end - 1 - a_span.begin, 0);
}
