// What the plan of a `compute` formula calls. It gives the results of common/arithmetic.h and
// common/fold.h, by choosing the dtypes that value.h is to work in.
#ifndef OPWEAVE_WALK_FORMULA_H
#define OPWEAVE_WALK_FORMULA_H

#include "common/working.h"
#include "walk/value.h"

// In the place of a dtype to cast a result to: it keeps the one it has.
#define OWI_AS_COMPUTED ((ow_dtype)OWI_DTYPE_LIMIT)

// With an owi_domain: the dtype that the result is cast to counts towards the working dtype.
#define OWI_STORED 8

#define OWI_VALUES(...) ((const owi_value[]){__VA_ARGS__})
#define OWI_SCALARS(...) \
  (const ow_scalar[]){__VA_ARGS__}, OWI_COUNT(((const ow_scalar[]){__VA_ARGS__}))

// `tensor[i]`, which broadcasts, cast to `dtype`. And `out[i] = value`.
owi_value owi_input(owi_call *call, const char *name, const ow_tensor *tensor, ow_dtype dtype);
void owi_output(owi_call *call, const char *name, const ow_tensor *out, owi_value value);

// Applies `map` in the working dtype of its inputs, which are `values` and then `scalars`.
owi_value owi_compute(owi_call *call, const owi_map *map, unsigned domain, ow_dtype dtype,
                      const owi_value *values);
owi_value owi_compute_with(owi_call *call, const owi_map *map, unsigned domain, ow_dtype dtype,
                           const owi_value *values, const ow_scalar *scalars, size_t scalar_count);

// What a reduction runs along.
typedef struct owi_window {
  owi_axes axes;
  int64_t count;     // Of its elements.
  owi_form position; // Among those, in row-major order. A row has none.
} owi_window;

// Those `dims` of the loop, which is over `shape`.
owi_window owi_row_window(owi_call *call, ow_ints shape, ow_ints dims);

// New axes, which `coordinate` then runs over.
owi_window owi_open_window(owi_call *call, ow_ints shape, owi_form_list *coordinate);
owi_window owi_join_windows(owi_call *call, owi_window outer, owi_window inner);

// Cuts the box to where the size of a window stays the same.
int64_t owi_pin_form(owi_call *call, owi_form size);
owi_list owi_pin_forms(owi_call *call, owi_forms shape);

// A sum or a product.
owi_value owi_total(owi_call *call, const owi_reducer *reducer, owi_value value, owi_window window,
                    ow_dtype dtype);

// `quotient` divides a float64 by a Scalar.
owi_value owi_mean(owi_call *call, const owi_map *quotient, owi_value value, owi_window window,
                   ow_dtype dtype);

// A maximum or a minimum, or any or all of bools.
owi_value owi_extreme(owi_call *call, const owi_reducer *reducer, owi_value value,
                      owi_window window);
owi_value owi_extreme_at(owi_call *call, const owi_reducer *reducer, owi_value value,
                         owi_window window, owi_form position, owi_value *found);

#endif
