// What every plan starts with.
#ifndef OPWEAVE_CALL_PLAN_H
#define OPWEAVE_CALL_PLAN_H

#include "common/call.h"
#include "run/step.h"
#include <opweave/plan.h>

typedef ow_status owi_plan_runner(ow_context *context, const ow_plan *plan, void *const *data,
                                  void *scratch);

// That of a call is followed by its steps, its hazards and its arguments.
struct ow_plan {
  const owi_step *checks_end; // NULL if each run is left to `run_otherwise`.
  const owi_step *steps_end;
  const struct owi_hazard *hazards;
  const struct owi_hazard *hazards_end;
  owi_plan_runner *run_otherwise;
  ow_boxed_call *call;
  const ow_value *args;
  size_t count;
};

// Whether the lists among arguments of the right kinds can be read.
bool owi_check_lists(owi_call *call, const ow_op *op, const ow_value *args);

#endif
