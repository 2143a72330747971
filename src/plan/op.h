// All that the generated code of an op builds on.
#ifndef OPWEAVE_PLAN_OP_H
#define OPWEAVE_PLAN_OP_H

#include "common/boxed.h"
#include "common/cell.h"
#include "common/choices.h"
#include "common/fold.h"
#include "common/inputs.h"
#include "common/mask.h"
#include "common/operands.h"
#include "common/promotion.h"
#include "common/views.h"
#include "plan/choice.h"
#include "plan/lookup.h"
#include "plan/run.h"
#include "plan/table.h"

#endif
