// Whether a tensor's strides keep its elements apart.
#include "common/layout.h"

// The exact question is as hard as subset sum, so the search gives up after this many steps, and
// the tensor counts as overlapping. Strides that nest, as nearly all do, take one step each.
enum { MOST_STEPS = 1 << 16 };

static bool is_row_major(const ow_tensor *tensor) {
  uint64_t span = 1;
  for (int d = tensor->rank - 1; d >= 0; --d) {
    if (tensor->sizes[d] > 1) {
      if (tensor->strides[d] < (int64_t)span) {
        return false;
      }
      span += (uint64_t)tensor->strides[d] * (uint64_t)(tensor->sizes[d] - 1);
    }
  }
  return true;
}

typedef struct axis {
  ptrdiff_t stride; // Positive.
  ptrdiff_t last;   // The greatest coordinate.
  ptrdiff_t step;   // The search's difference between two coordinates.
} axis;

// Looks for steps along `axes`, widest stride first, that add up to no distance at all.
static bool steps_cancel(axis *axes, int rank, ptrdiff_t reach) {
  int level = 0;
  int moved = 0;          // How many of the steps before `level` are not zero.
  ptrdiff_t distance = 0; // What they add up to. `reach` is what those after `level` can make up.
  reach -= axes[0].stride * axes[0].last;
  axes[0].step = 0; // By symmetry, the first step that is taken can be taken forward.
  for (int steps = 0; steps < MOST_STEPS; ++steps) {
    axis *here = &axes[level];
    const int64_t end = (int64_t)distance + (int64_t)here->step * here->stride;
    if (here->step > here->last || end > reach) {
      if (level-- == 0) {
        return false;
      }
      reach += here->stride * here->last;
      distance -= axes[level].step * axes[level].stride;
      moved -= axes[level].step++ != 0;
    } else if (end == 0 && (moved > 0 || here->step != 0)) {
      return true;
    } else if (level == rank - 1) {
      ++here->step;
    } else {
      moved += here->step != 0;
      distance = (ptrdiff_t)end;
      axis *next = &axes[++level];
      reach -= next->stride * next->last;
      const ptrdiff_t furthest_back = (distance + reach) / next->stride;
      next->step = moved == 0 ? 0 : (ptrdiff_t)-owi_min(furthest_back, next->last);
    }
  }
  return true;
}

static OWI_NOINLINE bool search(const ow_tensor *tensor) {
  axis axes[OW_MAX_RANK];
  int rank = 0;
  ptrdiff_t reach = 0;
  for (int d = 0; d < tensor->rank; ++d) {
    if (tensor->sizes[d] > 1) {
      const axis added = {(ptrdiff_t)owi_magnitude(tensor->strides[d]),
                          (ptrdiff_t)tensor->sizes[d] - 1, 0};
      if (added.stride == 0) {
        return true;
      }
      int place = rank++;
      for (; place > 0 && axes[place - 1].stride < added.stride; --place) {
        axes[place] = axes[place - 1];
      }
      axes[place] = added;
      reach += added.stride * added.last;
    }
  }
  return rank > 1 && steps_cancel(axes, rank, reach);
}

bool owi_overlaps_itself(const ow_tensor *tensor) {
  return !is_row_major(tensor) && search(tensor);
}
