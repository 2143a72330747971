// Every op that can be called by name: the built-in ones, and those of loaded libraries.
#ifndef OPWEAVE_PYTHON_REGISTRY_H
#define OPWEAVE_PYTHON_REGISTRY_H

#include "refusal.h"

#include <opweave/registry.h>

namespace opweave {

// Adds all of the registry's ops, or none if a name is taken by another op. Returns the full name,
// short name and schema of each.
nb::list add_ops(const ow_registry &registry);

// Throws a Refusal that suggests a name.
const ow_op &find_op(nb::handle name);

// Sorted.
nb::list op_names();

} // namespace opweave

#endif
