// The extension module, opweave._native.
#include "call.h"
#include "registry.h"
#include "values.h"

#include <nanobind/stl/unique_ptr.h>

#ifdef OPWEAVE_HAS_OPENMP
#include <opweave/openmp.h>
#endif

namespace opweave {
namespace {

// OpenMP ends the process when it cannot start a thread.
constexpr int64_t most_threads = 1024;

// Each call works on a copy. Guarded by the GIL.
ow_context settings;

void set_num_threads(nb::handle count) {
  int64_t threads = 0;
  if (!nb::try_cast(count, threads) || threads < 1 || threads > most_threads) {
    throw Refusal("the number of threads must be an int from 1 to " + std::to_string(most_threads) +
                  ", not " + nb::repr(count).c_str());
  }
  if (threads == 1) {
    settings = ow_default_context();
    return;
  }
#ifdef OPWEAVE_HAS_OPENMP
  ow_use_openmp(&settings, static_cast<size_t>(threads));
#else
  throw Refusal("opweave was built without OpenMP, and runs on one thread only");
#endif
}

size_t get_num_threads() {
  return settings.parallel_for == nullptr ? 1 : settings.threads;
}

nb::object call(nb::handle name, const nb::args &args, const nb::kwargs &kwargs) {
  Call once(find_op(name), args, kwargs);
  once.provide_output(settings);
  return once.run(settings);
}

std::unique_ptr<Call> bind(nb::handle name, const nb::args &args, const nb::kwargs &kwargs) {
  auto bound = std::make_unique<Call>(find_op(name), args, kwargs);
  bound->provide_output(settings);
  bound->keep();
  return bound;
}

nb::list result_layouts(nb::handle name, const nb::args &args, const nb::kwargs &kwargs) {
  nb::list layouts;
  for (const ow_tensor &layout : Call(find_op(name), args, kwargs).result_layouts(settings)) {
    const auto rank = static_cast<size_t>(layout.rank);
    layouts.append(nb::make_tuple(ow_dtype_name(layout.dtype), to_tuple({layout.sizes, rank}),
                                  to_tuple({layout.strides, rank})));
  }
  return layouts;
}

struct Recording {
  nb::object step_type = nb::module_::import_("opweave._types").attr("Step");
  nb::list steps;
  std::exception_ptr failure; // It cannot be thrown through C.
};

void record_step(void *listener, const ow_step *step) {
  Recording &recording = *static_cast<Recording *>(listener);
  const nb::gil_scoped_acquire held;
  try {
    recording.steps.append(recording.step_type(
        step->kernel, ow_isa_name(step->isa), step->element_bytes, to_tuple(step->extents),
        to_tuple(step->to_strides), to_tuple(step->from_strides), step->parts));
  } catch (...) {
    recording.failure = std::current_exception();
  }
}

nb::list trace(const Call &bound) {
  Recording recording;
  ow_context context = settings;
  context.trace = record_step;
  context.listener = &recording;
  bound.run(context);
  if (recording.failure) {
    std::rethrow_exception(recording.failure);
  }
  return recording.steps;
}

// `address` is that of a library's registry.
nb::list add_library(uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): ctypes hands over addresses as integers.
  return add_ops(*reinterpret_cast<const ow_registry *>(address));
}

} // namespace
} // namespace opweave

NB_MODULE(_native, module) {
  using namespace opweave;

  // A bound call in a global variable outlives the module, which is no leak.
  nb::set_leak_warnings(false);
  import_array_helpers();
  settings = ow_default_context();

  const nb::exception<Refusal> error(module, "Error", PyExc_RuntimeError);
  error.attr("__module__") = "opweave";
  error.attr("__doc__") = "A refused call. It has changed no output.";

  nb::class_<Call>(module, "BoundCall", "A call whose arguments are converted once, by bind().")
      .def(
          "__call__", [](const Call &bound) { return bound.run(settings); },
          "Runs the whole C call on the arrays' present contents, and returns the output.")
      .def("trace", trace, "Runs the call, and returns the steps of its plan.")
      .def("__repr__",
           [](const Call &bound) { return nb::str("<bound call of {}>").format(bound.op().name); });

  module.def("call", call, nb::sig("def call(name, /, *args, out=None, out_dtype=None, **kwargs)"),
             "Runs the op `name`, such as 'aten::flip.out', and returns its output.\n\n"
             "Arguments follow the op's schema. A given `out` must have the result's shape.\n"
             "Without it, the result is a new array of the first array's kind, in `out_dtype`\n"
             "if that is given.");
  module.def("bind", opweave::bind,
             nb::sig("def bind(name, /, *args, out=None, out_dtype=None, **kwargs) -> BoundCall"),
             "Takes the same as call(), and returns a callable that makes that call.");
  module.def("list_ops", op_names, "The names of all ops, those of loaded libraries included.");
  module.def("set_num_threads", set_num_threads, nb::arg("count").none(),
             "Lets every call from now on use up to `count` threads. The default is 1.");
  module.def("get_num_threads", get_num_threads, "The most threads that a call may use.");

  // For the rest of the package.
  module.def("schema", [](nb::handle name) { return find_op(name).schema; });
  module.def("result_layouts", result_layouts);
  module.def("add_library", add_library);
  module.attr("built_in_ops") = add_ops(*ow_op_registry());
}
