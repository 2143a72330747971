// The extension module, opweave._native.
#include "call.h"
#include "function.h"
#include "graph.h"
#include "numpy.h"
#include "registry.h"
#include "values.h"

#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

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
  Call own(op, given);
  if (!own.value().is_valid()) {
    return own.run_once(settings);
  }
  const std::shared_ptr<Trace> trace = nb::cast<const Value &>(own.value()).trace.lock();
  if (trace == nullptr) {
    throw refusal(op, "a value belongs to a graph that is gone");
  }
  return trace->add_call(op, given, settings);
}

// Its first argument is the trace, for a call that may have no Value to tell.
nb::object call_within(const Op &op, Given given) {
  if (given.positional == 0) {
    throw nb::type_error("the second argument must be a trace");
  }
  return nb::cast<Trace &>(nb::handle(*given.values))
      .add_call(op, {given.values + 1, given.positional - 1, given.keywords}, settings);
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

template <typename Bound> nb::list trace(Bound &bound) {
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

// ---- Graphs

ow_tensor layout_of(nb::handle dtype, const std::vector<int64_t> &shape,
                    const std::vector<int64_t> &strides) {
  check_rank(static_cast<int64_t>(shape.size()));
  ow_tensor layout = ow_dense_tensor(nullptr, to_dtype(dtype), {shape.data(), shape.size()});
  std::copy_n(strides.begin(), std::min(shape.size(), strides.size()), layout.strides);
  return layout;
}

template <typename Describe> nb::object add_input(Trace &trace, Describe describe) {
  try {
    return trace.add_input(describe());
  } catch (const Unsuitable &unsuitable) {
    throw Refusal("graph: input " + std::to_string(trace.input_count()) + " " + unsuitable.what());
  }
}

// These two give None if the inputs are not laid out as the program's.
nb::object run_program(Program &program, nb::handle inputs, nb::handle out) {
  Ends ends;
  if (!program.gather(inputs, out, Access::initialize, ends)) {
    return nb::none();
  }
  program.run(ends, program.plan_for(layouts_of(ends), settings), settings);
  return ends.outputs;
}

nb::object bind_program(std::shared_ptr<Program> program, nb::handle inputs, nb::handle out,
                        nb::handle arrange) {
  Ends ends;
  if (!program->gather(inputs, out, Access::write, ends)) {
    return nb::none();
  }
  nb::object result = arrange(ends.outputs);
  return nb::cast(
      std::make_unique<BoundGraph>(std::move(program), std::move(ends), result, settings));
}

void add_graph_types(nb::module_ &module) {
  nb::class_<Value>(module, "Value", "What stands for an array while a graph is traced.")
      .def_prop_ro("shape",
                   [](const Value &value) {
                     return to_tuple({value.layout.sizes, static_cast<size_t>(value.layout.rank)});
                   })
      .def_prop_ro("dtype", [](const Value &value) { return ow_dtype_name(value.layout.dtype); })
      .def_prop_ro("number", [](const Value &value) { return number_of(value.layout); })
      .def("__bool__",
           [](const Value &) -> bool { throw Refusal("a value of a graph has no elements yet"); })
      .def("__repr__", [](nb::handle value) {
        return nb::str("<{} value of shape {}>").format(value.attr("dtype"), value.attr("shape"));
      });

  nb::class_<BoundGraph>(module, "BoundGraph", "A graph on arrays, from Graph.bind().")
      .def(
          "__call__", [](BoundGraph &bound) { return bound.run_bound(settings); },
          "Runs the plan on the arrays' present contents, and returns the outputs.")
      .def("trace", trace<BoundGraph>, "Runs the graph, and returns the steps of its plan.");

  nb::class_<Trace>(module, "Trace")
      .def(nb::new_([](bool fuses) { return std::make_shared<Trace>(fuses); }))
      .def("input_like",
           [](Trace &own, nb::handle array) {
             return add_input(own, [&] { return *Array(array, Access::read).tensor(); });
           })
      .def("input",
           [](Trace &own, nb::handle dtype, const std::vector<int64_t> &shape,
              const std::vector<int64_t> &strides) {
             return add_input(own, [&] { return layout_of(dtype, shape, strides); });
           })
      .def("finish", &Trace::finish);

  nb::class_<Program>(module, "Program")
      .def(nb::init<std::shared_ptr<Trace>, nb::handle>(), nb::arg(), nb::arg().none())
      .def("run", run_program, nb::arg(), nb::arg().none())
      .def("bind", bind_program, nb::arg(), nb::arg().none(), nb::arg())
      .def("prepare", [](Program &own) { own.plan_for(own.trace().ends(), settings); })
      .def("report", [](const Program &own) { return own.report(settings); })
      .def("time_preparing",
           [](const Program &own, size_t tries) { return own.time_preparing(settings, tries); });
  module.attr("call_within") = make_function(call_within, nullptr);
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
  add_graph_types(module);

  nb::class_<Call>(module, "BoundCall", "A call that is checked and planned once, by bind().")
      .def(
          "__call__", [](Call &bound) { return bound.run_bound(settings); },
          "Runs the plan on the arrays' present contents, and returns the output.")
      .def("trace", trace<Call>, "Runs the call, and returns the steps of its plan.")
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
      .def_prop_ro("address", [](const Op &op) { return reinterpret_cast<uintptr_t>(&op); })
      .def("function", [](const Op &op) { return make_function(call, &op); });
  module.attr("call") = make_function(call, nullptr);
  module.attr("bind") = make_function(opweave::bind, nullptr);
  module.def("schema", [](nb::handle name) { return find_op(name).schema; });
  module.def("find_op", find_op, nb::rv_policy::reference);
  module.attr("result_layouts") = make_function(result_layouts, nullptr);
  module.def("add_library", add_library);
  module.attr("built_in_ops") = add_ops(*ow_op_registry(), false);
}
