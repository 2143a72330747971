// Guesses at arguments. Nothing is known of an op but its parameters, so each value is drawn in
// one of the relations that ops commonly ask for: a dimension of a tensor, a divisor of a size, a
// shape that broadcasts. The shape function then tells which guesses were right.
#ifndef OPWEAVE_HARNESS_DRAW_H
#define OPWEAVE_HARNESS_DRAW_H

#include "call.h"
#include "shapes.h"

// Draws every input of a call that has just been started. Strides are left to owt_lay_out.
void owt_draw_call(owt_call *call, owt_random *random);

// Draws one input anew, to suit the others.
void owt_draw_argument(owt_call *call, size_t parameter, owt_random *random);

// One of the shapes in the arguments other than `parameter`, most often the first.
owt_list owt_draw_model(const owt_call *call, size_t parameter, owt_random *random);

// A dimension of `model`, most often one that an argument names; 0 if it has none.
size_t owt_draw_axis(const owt_call *call, const owt_list *model, owt_random *random);

int64_t owt_draw_int(const owt_list *model, owt_random *random);
double owt_draw_float(owt_random *random);

// The dtypes of this build that a parameter's entry does not rule out.
ow_dtype_set owt_allowed_dtypes(const owt_call *call, size_t parameter);

// Values for a tensor that is only moved.
owt_contents owt_draw_data(ow_dtype dtype, owt_random *random);

void owt_draw_tensors(owt_call *call, size_t parameter, owt_random *random);

#endif
