// Python's callables for ops. They take their arguments as the interpreter has them: packing those
// into a tuple and a dict would take longer than a small call.
#ifndef OPWEAVE_PYTHON_FUNCTION_H
#define OPWEAVE_PYTHON_FUNCTION_H

#include "arguments.h"
#include "registry.h"

namespace opweave {

using Action = nb::object (*)(const Op &op, Given given);

// Adds the types Error and Function to `module`. It comes before any other use of this header.
void add_function_types(nb::module_ &module);

// A Function that applies `action` to `op`. If that is null, its first argument names the op.
// Like a function of Python's, it takes attributes, and is pickled by its `__qualname__`.
nb::object make_function(Action action, const Op *op);

} // namespace opweave

#endif
