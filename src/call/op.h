// All that the generated code of an op builds on.
#ifndef OPWEAVE_CALL_OP_H
#define OPWEAVE_CALL_OP_H

#include "call/call.h"
#include "common/boxed.h"
#include "common/cell.h"
#include "common/choices.h"
#include "common/fold.h"
#include "common/inputs.h"
#include "common/mask.h"
#include "common/operands.h"
#include "common/promotion.h"
#include "common/sums.h"
#include "common/views.h"
#include "walk/batch_folds.h"
#include "walk/choice.h"
#include "walk/formula.h"
#include "walk/lookup_moves.h"
#include "walk/table.h"

#endif
