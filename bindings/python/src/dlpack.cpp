#include "dlpack.h"

#include <algorithm>

namespace opweave {

void check_rank(int64_t rank) {
  if (rank < 0 || rank > OW_MAX_RANK) {
    throw Unsuitable("has " + std::to_string(rank) + " dimensions, but the most is " +
                     std::to_string(OW_MAX_RANK));
  }
}

} // namespace opweave

namespace opweave::dlpack {
namespace {

// What nanobind does not declare of DLPack's first major version.
constexpr uint32_t major_version = 1;
constexpr uint64_t read_only_flag = 1;
constexpr uint64_t copied_flag = 2;

struct VersionedTensor {
  uint32_t major, minor;
  void *manager;
  void (*deleter)(VersionedTensor *);
  uint64_t flags;
  Tensor tensor;
};

struct ExchangeApi {
  uint32_t major, minor;
  const ExchangeApi *older;
  void (*owning_functions[3])();
  View view;
};

using Code = nb::dlpack::dtype_code;

constexpr struct {
  ow_dtype dtype;
  Code code;
  uint8_t bits;
} dtypes[] = {
    {OW_FLOAT32, Code::Float, 32},
    {OW_FLOAT64, Code::Float, 64},
    {OW_FLOAT16, Code::Float, 16},
    {OW_BFLOAT16, Code::Bfloat, 16},
    {OW_FLOAT8_E4M3FN, Code::Float8_E4M3FN, 8},
    {OW_FLOAT8_E5M2, Code::Float8_E5M2, 8},
    {OW_INT64, Code::Int, 64},
    {OW_INT32, Code::Int, 32},
    {OW_INT16, Code::Int, 16},
    {OW_INT8, Code::Int, 8},
    {OW_UINT8, Code::UInt, 8},
    {OW_UINT16, Code::UInt, 16},
    {OW_UINT32, Code::UInt, 32},
    {OW_UINT64, Code::UInt, 64},
    {OW_BOOL, Code::Bool, 8},
    {OW_COMPLEX32, Code::Complex, 32},
    {OW_COMPLEX64, Code::Complex, 64},
    {OW_COMPLEX128, Code::Complex, 128},
};

// Null unless `capsule` is one, and has that name.
template <typename T> const T *contents(nb::handle capsule, const char *name) {
  return PyCapsule_IsValid(capsule.ptr(), name) != 0
             ? static_cast<const T *>(PyCapsule_GetPointer(capsule.ptr(), name))
             : nullptr;
}

} // namespace

std::optional<ow_dtype> find_dtype(const Tensor &tensor) {
  for (const auto &[dtype, code, bits] : dtypes) {
    if (tensor.dtype == nb::dlpack::dtype{static_cast<uint8_t>(code), bits, 1}) {
      return dtype;
    }
  }
  return std::nullopt;
}

View find_view(nb::handle type) {
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  const auto *api = contents<ExchangeApi>(capsule, "dlpack_exchange_api");
  while (api != nullptr && api->major != major_version) {
    api = api->older;
  }
  return api != nullptr ? api->view : nullptr;
}

void describe(const Tensor &from, ow_tensor &to) {
  if (from.device.device_type != nb::device::cpu::value) {
    throw Unsuitable("is not on the CPU");
  }
  const std::optional<ow_dtype> dtype = find_dtype(from);
  if (!dtype) {
    throw Unsuitable("has a dtype that opweave does not know");
  }
  check_rank(from.ndim);
  const ow_ints sizes = {from.shape, static_cast<size_t>(from.ndim)};
  void *data = static_cast<char *>(from.data) + from.byte_offset;
  if (from.strides == nullptr) {
    to = ow_dense_tensor(data, *dtype, sizes);
    return;
  }
  to.data = data;
  to.dtype = *dtype;
  to.rank = from.ndim;
  std::copy_n(from.shape, from.ndim, to.sizes);
  std::copy_n(from.strides, from.ndim, to.strides);
}

// The capsule is never marked as used, so that its own destructor releases the memory.
void describe(nb::handle capsule, Access access, ow_tensor &to) {
  if (const auto *unversioned = contents<Tensor>(capsule, "dltensor")) {
    describe(*unversioned, to);
    return;
  }
  const auto *versioned = contents<VersionedTensor>(capsule, "dltensor_versioned");
  if (versioned == nullptr || versioned->major != major_version) {
    throw Unsuitable("does not export a tensor of DLPack 0 or 1");
  }
  if (access == Access::write && (versioned->flags & read_only_flag) != 0) {
    throw Unsuitable("is read-only");
  }
  if (access == Access::write && (versioned->flags & copied_flag) != 0) {
    throw Unsuitable("exports a copy of its memory, so a write would be lost");
  }
  describe(versioned->tensor, to);
}

} // namespace opweave::dlpack
