#include "array.h"

#include "values.h"

#include <algorithm>
#include <cstring>

namespace opweave {
namespace {

using Code = nb::dlpack::dtype_code;

constexpr std::pair<ow_dtype, Code> dlpack_codes[] = {
    {OW_FLOAT32, Code::Float},
    {OW_FLOAT64, Code::Float},
    {OW_FLOAT16, Code::Float},
    {OW_BFLOAT16, Code::Bfloat},
    {OW_FLOAT8_E4M3FN, Code::Float8_E4M3FN},
    {OW_FLOAT8_E5M2, Code::Float8_E5M2},
    {OW_INT64, Code::Int},
    {OW_INT32, Code::Int},
    {OW_INT16, Code::Int},
    {OW_INT8, Code::Int},
    {OW_UINT8, Code::UInt},
    {OW_UINT16, Code::UInt},
    {OW_UINT32, Code::UInt},
    {OW_UINT64, Code::UInt},
    {OW_BOOL, Code::Bool},
    {OW_COMPLEX32, Code::Complex},
    {OW_COMPLEX64, Code::Complex},
    {OW_COMPLEX128, Code::Complex},
};

// Never released, as the interpreter is gone by the time that statics are destroyed.
struct {
  nb::handle ndarray, share, allocate, dtype_name;
} python;

// The helpers say with a ValueError what is unsuitable.
template <typename... Arguments> nb::object ask(nb::handle helper, Arguments &&...arguments) {
  try {
    return helper(std::forward<Arguments>(arguments)...);
  } catch (const nb::python_error &error) {
    if (!error.matches(PyExc_ValueError)) {
      throw;
    }
    throw Unsuitable(nb::str(error.value()).c_str());
  }
}

ow_dtype dtype_named(nb::handle name) {
  const char *text = nb::borrow<nb::str>(name).c_str();
  for (const auto &[dtype, code] : dlpack_codes) {
    if (std::strcmp(ow_dtype_name(dtype), text) == 0) {
      return dtype;
    }
  }
  throw Unsuitable(std::string("has the unknown dtype ") + text);
}

} // namespace

void import_array_helpers() {
  const nb::module_ helpers = nb::module_::import_("opweave._arrays");
  python.ndarray = nb::getattr(nb::module_::import_("numpy"), "ndarray").release();
  python.share = nb::getattr(helpers, "share").release();
  python.allocate = nb::getattr(helpers, "allocate").release();
  python.dtype_name = nb::getattr(helpers, "dtype_name").release();
}

Array::Array(nb::handle object, Access access) : object_(nb::borrow(object)) {
  if (object.type().is(python.ndarray) && share(object, access)) {
    return;
  }
  const nb::object shared = ask(python.share, object, access == Access::write);
  if (!share(shared[0], access)) {
    throw Unsuitable(access == Access::write
                         ? "is read-only, or has a dtype that opweave does not know"
                         : "has a dtype that opweave does not know");
  }
  if (const nb::object true_dtype = shared[1]; !true_dtype.is_none()) {
    tensor_.dtype = dtype_named(true_dtype);
  }
}

// Fills in the tensor through DLPack, if `exporter` agrees and the dtype is known.
bool Array::share(nb::handle exporter, Access access) {
  if (access == Access::write) {
    nb::ndarray<> writable;
    if (!nb::try_cast(exporter, writable, false)) {
      return false;
    }
    memory_ = nb::ndarray<nb::ro>(writable);
  } else if (!nb::try_cast(exporter, memory_, false)) {
    return false;
  }

  if (memory_.device_type() != nb::device::cpu::value) {
    throw Unsuitable("is not on the CPU");
  }
  const size_t rank = memory_.ndim();
  if (rank > OW_MAX_RANK) {
    throw Unsuitable("has " + std::to_string(rank) + " dimensions, but the most is " +
                     std::to_string(OW_MAX_RANK));
  }
  tensor_.data = const_cast<void *>(memory_.data());
  tensor_.rank = static_cast<int>(rank);
  std::copy_n(memory_.shape_ptr(), rank, tensor_.sizes);
  std::copy_n(memory_.stride_ptr(), rank, tensor_.strides);

  const nb::dlpack::dtype element = memory_.dtype();
  for (const auto &[dtype, code] : dlpack_codes) {
    if (static_cast<Code>(element.code) == code && element.bits == 8 * ow_dtype_size(dtype)) {
      tensor_.dtype = dtype;
      return element.lanes == 1;
    }
  }
  return false;
}

void Array::watch() {
  if (nb::hasattr(object_, "data_ptr")) {
    get_address_ = object_.attr("data_ptr");
    address_ = get_address_();
  }
}

bool Array::has_moved() const {
  return get_address_.is_valid() && !get_address_().equal(address_);
}

nb::object allocate(const ow_tensor &layout, nb::handle model) {
  const auto rank = static_cast<size_t>(layout.rank);
  return ask(python.allocate, model, ow_dtype_name(layout.dtype), to_tuple({layout.sizes, rank}),
             to_tuple({layout.strides, rank}));
}

ow_dtype to_dtype(nb::handle value) {
  return dtype_named(ask(python.dtype_name, value));
}

} // namespace opweave
