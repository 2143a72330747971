// opweave: tensor kernels. This header brings in the whole API.
#ifndef OPWEAVE_OPWEAVE_H
#define OPWEAVE_OPWEAVE_H

#include <opweave/graph.h>
#include <opweave/index.h>
#include <opweave/ops.h>
#include <opweave/plan.h>
#include <opweave/registry.h>

#endif
