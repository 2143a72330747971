// Random places in memory for a call's tensors, and outputs to suit its results.
#ifndef OPWEAVE_HARNESS_LAYOUT_H
#define OPWEAVE_HARNESS_LAYOUT_H

#include "call.h"
#include "random.h"

void owt_set_row_major(ow_tensor *tensor);

// Gives the tensors of a call that has no outputs yet their strides and misalignments.
void owt_lay_out(owt_call *call, owt_random *random);

// Adds outputs that fit `results`: fixed or resizable, cast, strided, broadcast.
void owt_add_outputs(owt_call *call, const ow_tensor *results, size_t count, owt_random *random);

// Adds small outputs, for a call whose results are unknown or too large.
void owt_add_blind_output(owt_call *call, owt_random *random);

// Makes one of the outputs that were added for `results` unfit, if it can.
void owt_spoil_output(owt_call *call, const ow_tensor *results, owt_random *random);

// Puts an output and another tensor in the same memory: as one tensor, side by side or overlapping.
void owt_share_memory(owt_call *call, owt_random *random);

#endif
