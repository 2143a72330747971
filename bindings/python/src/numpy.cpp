#include "numpy.h"

#include "values.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <unordered_map>

namespace opweave::numpy {
namespace {

// Python is asked once about each dtype. Guarded by the GIL.
std::unordered_map<int, ow_dtype> dtypes_by_number;
nb::handle descriptors[OW_UINT64 + 1];

ow_dtype dtype_of(PyArray_Descr *descriptor) {
  const auto known = dtypes_by_number.find(descriptor->type_num);
  if (known != dtypes_by_number.end() && PyArray_ISNBO(descriptor->byteorder)) {
    return known->second;
  }
  const ow_dtype dtype = to_dtype(reinterpret_cast<PyObject *>(descriptor));
  return dtypes_by_number[descriptor->type_num] = dtype;
}

// A new reference.
PyArray_Descr *descriptor_of(ow_dtype dtype) {
  if (!descriptors[dtype].is_valid()) {
    descriptors[dtype] = ask(helper("_arrays", "numpy_dtype"), ow_dtype_name(dtype)).release();
  }
  return reinterpret_cast<PyArray_Descr *>(descriptors[dtype].inc_ref().ptr());
}

} // namespace

void import_api() {
  if (_import_array() < 0) {
    throw nb::python_error();
  }
}

bool is_array(nb::handle object) {
  return PyArray_Check(object.ptr());
}

bool is_scalar(nb::handle object) {
  return PyArray_IsScalar(object.ptr(), Generic);
}

nb::object scalar_as_array(nb::handle object) {
  if (!is_scalar(object)) {
    return nb::borrow(object);
  }
  nb::object array = checked(PyArray_FromScalar(object.ptr(), nullptr));
  PyArray_CLEARFLAGS(reinterpret_cast<PyArrayObject *>(array.ptr()), NPY_ARRAY_WRITEABLE);
  return array;
}

void check_unmasked(nb::handle object) {
  if (!PyArray_CheckExact(object.ptr()) && is_array(object)) {
    ask(helper("_arrays", "check_unmasked"), object);
  }
}

void describe(nb::handle array, Access access, ow_tensor &tensor) {
  auto *fields = reinterpret_cast<PyArrayObject *>(array.ptr());
  check_unmasked(array);
  if (access == Access::write && !PyArray_ISWRITEABLE(fields)) {
    throw Unsuitable("is read-only");
  }
  tensor.dtype = dtype_of(PyArray_DESCR(fields));
  check_rank(PyArray_NDIM(fields));
  tensor.rank = PyArray_NDIM(fields);
  tensor.data = PyArray_DATA(fields);
  const auto width = static_cast<npy_intp>(ow_dtype_size(tensor.dtype));
  for (int d = 0; d < tensor.rank; d++) {
    tensor.sizes[d] = PyArray_DIM(fields, d);
    tensor.strides[d] = PyArray_STRIDE(fields, d) / width;
    if (tensor.sizes[d] > 1 && tensor.strides[d] * width != PyArray_STRIDE(fields, d)) {
      throw Unsuitable(std::string("has strides ") + nb::repr(array.attr("strides")).c_str() +
                       " that are not whole " + ow_dtype_name(tensor.dtype) + " elements");
    }
  }
}

nb::object allocate(const ow_tensor &layout) {
  npy_intp sizes[OW_MAX_RANK];
  npy_intp strides[OW_MAX_RANK];
  for (int d = 0; d < layout.rank; d++) {
    sizes[d] = layout.sizes[d];
    // If this wraps, NumPy refuses the sizes.
    strides[d] = static_cast<npy_intp>(layout.strides[d] * ow_dtype_size(layout.dtype));
  }
  return checked(PyArray_NewFromDescr(&PyArray_Type, descriptor_of(layout.dtype), layout.rank,
                                      sizes, strides, nullptr, 0, nullptr));
}

} // namespace opweave::numpy
