// Every op that can be called by name: the built-in ones, and those of loaded libraries.
#ifndef OPWEAVE_PYTHON_REGISTRY_H
#define OPWEAVE_PYTHON_REGISTRY_H

#include "refusal.h"

namespace opweave {

// A registry's entry, as this release lays it out.
struct Op : ow_op {
  const char *doc;
  bool knows_avx512; // A library from opweave 0.1 would take it for no instruction set at all.
};

// Adds all of the registry's ops, which take their names over from built-in ones. It adds none if
// another library has one of the names, unless told to `replace`. Returns the ops.
nb::list add_ops(const ow_registry &registry, bool replace);

// `name` is a full name, or an op from add_ops. Throws a Refusal that suggests a name.
const Op &find_op(nb::handle name);

// Sorted.
nb::list op_names();

} // namespace opweave

#endif
