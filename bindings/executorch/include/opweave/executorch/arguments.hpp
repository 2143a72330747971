// ExecuTorch's values, as the arguments of a boxed call. Not public.
#ifndef OPWEAVE_EXECUTORCH_ARGUMENTS_HPP
#define OPWEAVE_EXECUTORCH_ARGUMENTS_HPP

#include <algorithm>
#include <executorch/runtime/core/evalue.h>
#include <executorch/runtime/core/span.h>
#include <opweave/executorch/room.hpp>
#include <opweave/registry.h>

namespace opweave::detail {

using executorch::aten::ArrayRef;
using executorch::aten::Tensor;
using executorch::runtime::EValue;
using Stack = executorch::runtime::Span<EValue *>;

// ExecuTorch has further dtypes, and opweave can be built for lower ranks.
inline bool describable(const Tensor &tensor) {
  const int dtype = static_cast<int>(tensor.scalar_type());
  return tensor.dim() <= OW_MAX_RANK && dtype <= OW_UINT64 &&
         ow_dtype_size(static_cast<ow_dtype>(dtype)) != 0;
}

// Describes `tensor` as one of fixed shape. Its dim order is in its strides.
inline void describe(const Tensor &tensor, ow_tensor &description) {
  description.data = tensor.mutable_data_ptr();
  description.dtype = static_cast<ow_dtype>(tensor.scalar_type());
  description.rank = static_cast<int>(tensor.dim());
  std::copy_n(tensor.sizes().data(), description.rank, description.sizes);
  std::copy_n(tensor.strides().data(), description.rank, description.strides);
  description.resizable = false;
  description.capacity = 0;
  description.dim_order = {nullptr, 0};
}

class Arguments {
public:
  // `stack` has a value for each of the op's parameters.
  Arguments(const ow_op &op, Stack stack) : Arguments(op, stack, count_tensors(op, stack)) {}

  // The rest is valid only if no parameter is mistyped, and all tensors were described.
  const ow_parameter *mistyped() const { return mistyped_; }
  bool described() const { return described_; }

  const ow_value *values() const { return values_.data(); }
  ArrayRef<Tensor> outputs() const { return outputs_; }
  ow_tensor *output_descriptions() const { return output_descriptions_; }

private:
  Arguments(const ow_op &op, Stack stack, size_t tensors)
      : values_(op.parameter_count), descriptions_(tensors), pointers_(tensors) {
    for (size_t i = 0; i < op.parameter_count; i++) {
      if (!convert(op.parameters[i], *stack[i], values_[i])) {
        mistyped_ = &op.parameters[i];
      }
    }
  }

  static size_t count_tensors(const ow_op &op, Stack stack) {
    size_t count = 0;
    for (size_t i = 0; i < op.parameter_count; i++) {
      count += stack[i]->isTensor() ? 1 : 0;
      count += length(stack[i]->tryToTensorList()) + length(stack[i]->tryToListOptionalTensor());
    }
    return count;
  }

  template <typename List> static size_t length(const List &list) {
    return list.ok() ? list->size() : 0;
  }

  // Sets `to` from an accessor's result, if the value had that type.
  template <typename Result, typename T> static bool take(const Result &from, T &to) {
    if (from.ok()) {
      to = static_cast<T>(*from);
    }
    return from.ok();
  }

  template <typename Result, typename List> static bool take_list(const Result &from, List &to) {
    if (from.ok()) {
      to = {from->data(), from->size()};
    }
    return from.ok();
  }

  static bool take_scalar(const EValue &from, ow_scalar &to) {
    if (from.isBool()) {
      to = ow_bool_scalar(from.toBool());
    } else if (from.isInt()) {
      to = ow_int_scalar(from.toInt());
    } else if (from.isDouble()) {
      to = ow_float_scalar(from.toDouble());
    }
    return from.isScalar();
  }

  static bool take_memory_format(const EValue &from, ow_memory_format &to) {
    return from.isInt() && from.toInt() >= 0 && from.toInt() <= OW_CHANNELS_LAST_3D &&
           take(from.tryToInt(), to);
  }

  ow_tensor *add(const Tensor &tensor) {
    if (describable(tensor)) {
      describe(tensor, descriptions_[used_]);
    } else {
      described_ = false;
    }
    pointers_[used_] = &descriptions_[used_];
    return pointers_[used_++];
  }

  ow_tensor *add(const std::optional<Tensor> &tensor) {
    return tensor ? add(*tensor) : pointers_[used_++] = nullptr;
  }

  template <typename Result, typename List> bool add_list(const Result &from, List &to) {
    if (from.ok()) {
      to = {pointers_.data() + used_, from->size()};
      for (const auto &tensor : *from) {
        add(tensor);
      }
    }
    return from.ok();
  }

  bool add_output(const EValue &from, ow_tensor *&to) {
    if (from.isTensor()) {
      outputs_ = {&from.toTensor(), 1};
      output_descriptions_ = to = add(from.toTensor());
    }
    return from.isTensor();
  }

  bool add_outputs(const EValue &from, ow_outputs &to) {
    const auto list = from.tryToTensorList();
    output_descriptions_ = descriptions_.data() + used_;
    return take(list, outputs_) && add_list(list, to);
  }

  bool convert(const ow_parameter &parameter, const EValue &from, ow_value &to) {
    to.kind = from.isNone() ? OW_KIND_NONE : parameter.kind;
    switch (to.kind) {
    case OW_KIND_NONE: return parameter.optional && parameter.kind != OW_KIND_TENSORS;
    case OW_KIND_BOOL: return take(from.tryToBool(), to.as.boolean);
    case OW_KIND_INT: return take(from.tryToInt(), to.as.integer);
    case OW_KIND_FLOAT:
      return take(from.tryToDouble(), to.as.real) || take(from.tryToInt(), to.as.real);
    case OW_KIND_SCALAR: return take_scalar(from, to.as.scalar);
    case OW_KIND_MEMORY_FORMAT: return take_memory_format(from, to.as.memory_format);
    case OW_KIND_INTS: return take_list(from.tryToIntList(), to.as.ints);
    case OW_KIND_FLOATS: return take_list(from.tryToDoubleList(), to.as.floats);
    case OW_KIND_TENSOR:
      to.as.tensor = from.isTensor() ? add(from.toTensor()) : nullptr;
      return from.isTensor();
    case OW_KIND_TENSORS:
      return add_list(from.tryToTensorList(), to.as.tensors) ||
             add_list(from.tryToListOptionalTensor(), to.as.tensors);
    case OW_KIND_OUTPUT: return add_output(from, to.as.output);
    case OW_KIND_OUTPUTS: return add_outputs(from, to.as.outputs);
    }
    return false;
  }

  Room<ow_value> values_;
  Room<ow_tensor> descriptions_;
  Room<ow_tensor *> pointers_; // To the descriptions, as lists of tensors need them.
  size_t used_ = 0;            // Of both.
  ArrayRef<Tensor> outputs_;
  ow_tensor *output_descriptions_ = nullptr;
  const ow_parameter *mistyped_ = nullptr;
  bool described_ = true;
};

} // namespace opweave::detail

#endif
