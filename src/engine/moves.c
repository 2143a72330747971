#include "common/dtype.h"
#include "engine/job.h"

#include <string.h>

static void run_axes(const owi_move *move, int axis, char *to, const char *from) {
  if (axis < move->rank) {
    const owi_axis *loop = &move->axes[axis];
    for (ptrdiff_t i = 0; i < loop->extent; i++) {
      run_axes(move, axis + 1, to + i * loop->to, from + i * loop->from);
    }
  } else if (move->to_dtype == move->from_dtype) {
    memcpy(to, from, owi_width(move->to_dtype));
  } else {
    owi_cast_element(to, move->to_dtype, from, move->from_dtype);
  }
}

void owi_run_moves(const ow_context *context, owi_move *moves, size_t count) {
  for (const owi_move *move = moves; move < moves + count; move++) {
    if (context->trace != NULL) {
      ow_step step = {.kernel = "elements", .element_bytes = owi_width(move->to_dtype), .parts = 1};
      owi_trace_step(context, step, move->axes, move->rank);
    }
    run_axes(move, 0, move->to, move->from ? move->from : (const char *)move->value.bytes);
  }
}
