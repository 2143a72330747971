#include "pytorch.h"

#include "values.h"

namespace opweave::pytorch {
namespace {

// What small calls use, looked up once.
struct Torch {
  nb::module_ torch = nb::module_::import_("torch");
  nb::object tensor = torch.attr("Tensor");
  nb::object parameter = torch.attr("nn").attr("Parameter");
  dlpack::View view = dlpack::find_view(tensor);
  nb::object is_conj = tensor.attr("is_conj");
  nb::object is_neg = tensor.attr("is_neg");
  nb::object row_major_allocators[OW_UINT64 + 1]; // By dtype.
  nb::object allocate_strided = helper("_pytorch", "allocate_strided");
  nb::object forward_ad = torch.attr("autograd").attr("forward_ad");
  nb::object increment_version = torch.attr("_C").attr("_increment_version");
  nb::tuple watchers = nb::tuple(helper("_pytorch", "WATCHERS"));
  nb::object share = helper("_pytorch", "share");
  nb::object requires_grad_name = checked(PyUnicode_InternFromString("requires_grad"));
  nb::object level_name = checked(PyUnicode_InternFromString("_current_level"));
};

// Never released, as the interpreter is gone by the time that statics are destroyed.
Torch *loaded = nullptr;

bool is_true(const nb::object &answer) {
  return answer.ptr() == Py_True;
}

// False if the tensor is in any way unusual.
bool view_plain(nb::handle tensor, Access access, dlpack::Tensor &view) {
  const Torch &torch = *loaded;
  if (torch.view == nullptr ||
      !(tensor.type().is(torch.tensor) || tensor.type().is(torch.parameter))) {
    return false;
  }
  if (torch.view(tensor.ptr(), &view) != 0) {
    PyErr_Clear();
    return false;
  }
  if (view.device.device_type != nb::device::cpu::value || view.data == nullptr ||
      !dlpack::find_dtype(view)) {
    return false;
  }
  if (access == Access::initialize) {
    return true;
  }
  const bool complex = view.dtype.code == static_cast<uint8_t>(nb::dlpack::dtype_code::Complex);
  return !is_true(torch.is_neg(tensor)) && !(complex && is_true(torch.is_conj(tensor))) &&
         !(access == Access::write && is_true(nb::getattr(tensor, torch.requires_grad_name)));
}

bool is_row_major(const ow_tensor &layout) {
  uint64_t stride = 1;
  for (int d = layout.rank; d-- > 0; stride *= static_cast<uint64_t>(layout.sizes[d])) {
    if (static_cast<uint64_t>(layout.strides[d]) != stride) {
      return false;
    }
  }
  return true;
}

} // namespace

bool is_tensor(nb::handle object) {
  if (loaded == nullptr && is_true(helper("_arrays", "is_torch")(object))) {
    loaded = new Torch;
  }
  return loaded != nullptr &&
         PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject *>(loaded->tensor.ptr()));
}

void describe(nb::handle tensor, Access access, ow_tensor &to) {
  if (dlpack::Tensor view; view_plain(tensor, access, view)) {
    dlpack::describe(view, to);
  } else {
    dlpack::describe(ask(loaded->share, tensor, access == Access::write), access, to);
  }
}

bool may_be_watching() {
  for (const nb::handle watcher : loaded->watchers) { // NOLINT(readability-use-anyofallof)
    if (PyObject_IsTrue(watcher().ptr()) != 0) {
      return true;
    }
  }
  return nb::cast<int>(nb::getattr(loaded->forward_ad, loaded->level_name)) >= 0;
}

void check_unwatched(nb::handle tensor) {
  ask(helper("_pytorch", "check_unwatched"), tensor);
}

void note_write(nb::handle tensor) {
  loaded->increment_version(nb::make_tuple(tensor));
}

nb::object allocate(const ow_tensor &layout) {
  Torch &torch = *loaded;
  const auto rank = static_cast<size_t>(layout.rank);
  const nb::tuple sizes = to_tuple({layout.sizes, rank});
  if (rank == 0 || !is_row_major(layout)) {
    const nb::tuple strides = to_tuple({layout.strides, rank});
    return torch.allocate_strided(ow_dtype_name(layout.dtype), sizes, strides);
  }
  nb::object &allocator = torch.row_major_allocators[layout.dtype];
  if (!allocator.is_valid()) {
    allocator = helper("_pytorch", "row_major_allocator")(ow_dtype_name(layout.dtype));
  }
  return checked(PyObject_Call(allocator.ptr(), sizes.ptr(), nullptr));
}

} // namespace opweave::pytorch
