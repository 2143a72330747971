// The extension module, opweave._native.
#include "call.h"
#include "function.h"
#include "numpy.h"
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

nb::object call(const Op &op, Given given) {
  return Call(op, given).run_once(settings);
}

nb::object bind(const Op &op, Given given) {
  auto bound = std::make_unique<Call>(op, given);
  bound->bind(settings);
  return nb::cast(std::move(bound));
}

nb::object result_layouts(const Op &op, Given given) {
  nb::list layouts;
  for (const ow_tensor &layout : Call(op, given).result_layouts(settings)) {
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

nb::list trace(Call &bound) {
  Recording recording;
  ow_context context = settings;
  context.trace = record_step;
  context.listener = &recording;
  bound.run_bound(context);
  if (recording.failure) {
    std::rethrow_exception(recording.failure);
  }
  return recording.steps;
}

// `address` is that of a library's registry.
nb::list add_library(uintptr_t address, bool replace) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): ctypes hands over addresses as integers.
  return add_ops(*reinterpret_cast<const ow_registry *>(address), replace);
}

} // namespace
} // namespace opweave

NB_MODULE(_native, module) {
  using namespace opweave;

  // A bound call in a global variable outlives the module, which is no leak.
  nb::set_leak_warnings(false);
  numpy::import_api();
  settings = ow_default_context();

  add_function_types(module);

  nb::class_<Call>(module, "BoundCall", "A call that is checked and planned once, by bind().")
      .def(
          "__call__", [](Call &bound) { return bound.run_bound(settings); },
          "Runs the plan on the arrays' present contents, and returns the output.")
      .def("trace", trace, "Runs the call, and returns the steps of its plan.")
      .def("__repr__",
           [](Call &bound) { return nb::str("<bound call of {}>").format(bound.op().name); });

  module.def("list_ops", op_names, "The names of all ops, those of loaded libraries included.");
  module.def("set_num_threads", set_num_threads, nb::arg("count").none(),
             "Lets every call from now on use up to `count` threads. The default is 1.");
  module.def("get_num_threads", get_num_threads, "The most threads that a call may use.");

  // For the rest of the package.
  nb::class_<Op>(module, "Op")
      .def_ro("name", &Op::name)
      .def_ro("short_name", &Op::short_name)
      .def_ro("schema", &Op::schema)
      .def_ro("doc", &Op::doc)
      .def("function", [](const Op &op) { return make_function(call, &op); });
  module.attr("call") = make_function(call, nullptr);
  module.attr("bind") = make_function(opweave::bind, nullptr);
  module.def("schema", [](nb::handle name) { return find_op(name).schema; });
  module.def("find_op", find_op, nb::rv_policy::reference);
  module.attr("result_layouts") = make_function(result_layouts, nullptr);
  module.def("add_library", add_library);
  module.attr("built_in_ops") = add_ops(*ow_op_registry(), false);
}
