#include "function.h"

#include <cstddef>
#include <structmember.h>

namespace opweave {
namespace {

struct Function {
  PyObject base;
  vectorcallfunc vectorcall;
  PyObject *attributes;
  PyObject *weak_references;
  Action action;
  const Op *op;
};

// The module keeps them alive.
nb::handle error_type;
nb::handle function_type;

Function &fields(PyObject *self) {
  return *reinterpret_cast<Function *>(self);
}

nb::object apply(const Function &function, Given given) {
  if (function.op != nullptr) {
    return function.action(*function.op, given);
  }
  if (given.positional == 0) {
    throw nb::type_error("the first argument must be the name of an op");
  }
  return function.action(find_op(*given.values),
                         {given.values + 1, given.positional - 1, given.keywords});
}

PyObject *vectorcall(PyObject *self, PyObject *const *values, size_t count, PyObject *keywords) {
  const auto positional = static_cast<size_t>(PyVectorcall_NARGS(count));
  try {
    return apply(fields(self), {values, positional, keywords}).release().ptr();
  } catch (const Refusal &refusal) {
    PyErr_Format(error_type.ptr(), "%s", refusal.what());
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::bad_alloc &) {
    PyErr_NoMemory();
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
  return nullptr;
}

// It is what makes `help` and `inspect` take an object for a function.
PyObject *as_method(PyObject *self, PyObject *instance, PyObject * /*type*/) {
  return instance == nullptr ? Py_NewRef(self) : PyMethod_New(self, instance);
}

PyObject *reduce(PyObject *self, PyObject * /*unused*/) {
  return PyObject_GetAttrString(self, "__qualname__");
}

void deallocate(PyObject *self) {
  PyTypeObject *type = Py_TYPE(self);
  PyObject_ClearWeakRefs(self);
  Py_XDECREF(fields(self).attributes);
  type->tp_free(self);
  Py_DECREF(type);
}

PyMemberDef members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(Function, vectorcall), READONLY, nullptr},
    {"__dictoffset__", T_PYSSIZET, offsetof(Function, attributes), READONLY, nullptr},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(Function, weak_references), READONLY, nullptr},
    {},
};
PyGetSetDef properties[] = {{"__dict__", PyObject_GenericGetDict, nullptr, nullptr, nullptr}, {}};
PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, nullptr}, {}};
PyType_Slot slots[] = {
    {Py_tp_call, reinterpret_cast<void *>(PyVectorcall_Call)},
    {Py_tp_descr_get, reinterpret_cast<void *>(as_method)},
    {Py_tp_dealloc, reinterpret_cast<void *>(deallocate)},
    {Py_tp_members, members},
    {Py_tp_getset, properties},
    {Py_tp_methods, methods},
    {},
};
PyType_Spec specification = {
    "opweave._native.Function", sizeof(Function), 0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};

} // namespace

void add_function_types(nb::module_ &module) {
  error_type = nb::exception<Refusal>(module, "Error", PyExc_RuntimeError);
  error_type.attr("__module__") = "opweave";
  error_type.attr("__doc__") = "A refused call, which has changed no output, or a failed build.";

  const nb::object type = checked(PyType_FromSpec(&specification));
  module.attr("Function") = function_type = type;
}

nb::object make_function(Action action, const Op *op) {
  nb::object function =
      checked(PyType_GenericAlloc(reinterpret_cast<PyTypeObject *>(function_type.ptr()), 0));
  fields(function.ptr()).vectorcall = vectorcall;
  fields(function.ptr()).action = action;
  fields(function.ptr()).op = op;
  return function;
}

} // namespace opweave
