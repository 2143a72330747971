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
using Tensors = ArrayRef<const Tensor *>;
using Stack = executorch::runtime::Span<EValue *>;

// ExecuTorch has further dtypes, and opweave can be built for lower ranks.
inline bool is_dtype(int64_t number) {
  return number >= 0 && number <= OW_UINT64 && ow_dtype_size(static_cast<ow_dtype>(number)) != 0;
}

inline bool describable(const Tensor &tensor) {
  return tensor.dim() <= OW_MAX_RANK && is_dtype(static_cast<int64_t>(tensor.scalar_type()));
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
  Arguments(const ow_op &op, Stack stack) : Arguments(op, stack, measure(op, stack)) {}

  // The rest is valid only if no parameter is mistyped, and all tensors and dtypes were described.
  const ow_parameter *mistyped() const { return mistyped_; }
  bool described() const { return described_; }

  const ow_value *values() const { return values_.data(); }
  Tensors tensors() const { return {tensors_.data(), used_}; } // Null for a None in a list.
  Tensors outputs() const { return {tensors_.data() + inputs_, used_ - inputs_}; }
  ow_tensor *output_descriptions() const { return descriptions_.data() + inputs_; }

private:
  struct Needs {
    size_t tensors = 0;
    size_t characters = 0;
  };

  Arguments(const ow_op &op, Stack stack, Needs needs)
      : values_(op.parameter_count), tensors_(needs.tensors), descriptions_(needs.tensors),
        pointers_(needs.tensors), text_(needs.characters) {
    convert_all(op, stack, false);
    inputs_ = used_;
    convert_all(op, stack, true);
  }

  static Needs measure(const ow_op &op, Stack stack) {
    Needs needs;
    for (size_t i = 0; i < op.parameter_count; i++) {
      const EValue &value = *stack[i];
      if (value.isTensor()) {
        needs.tensors++;
      } else if (value.isString()) {
        needs.characters += length(value.tryToString()) + 1;
      } else {
        needs.tensors += length(value.tryToTensorList()) + length(value.tryToListOptionalTensor());
      }
    }
    return needs;
  }

  void convert_all(const ow_op &op, Stack stack, bool outputs) {
    for (size_t i = 0; i < op.parameter_count; i++) {
      const ow_parameter &parameter = op.parameters[i];
      const bool is_output = parameter.kind == OW_KIND_OUTPUT || parameter.kind == OW_KIND_OUTPUTS;
      if (is_output == outputs && !convert(parameter, *stack[i], values_[i])) {
        mistyped_ = &parameter;
      }
    }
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

  bool take_dtype(const EValue &from, ow_dtype &to) {
    if (from.isInt() && !is_dtype(from.toInt())) {
      described_ = false;
      return true;
    }
    return take(from.tryToInt(), to);
  }

  // ExecuTorch's strings need not end in a NUL.
  bool take_string(const EValue &from, const char *&to) {
    const auto text = from.tryToString();
    if (text.ok()) {
      to = &text_[characters_];
      characters_ += text->copy(&text_[characters_], text->size());
      text_[characters_++] = '\0';
    }
    return text.ok();
  }

  ow_tensor *add(const Tensor &tensor) {
    tensors_[used_] = &tensor;
    if (describable(tensor)) {
      describe(tensor, descriptions_[used_]);
    } else {
      described_ = false;
    }
    pointers_[used_] = &descriptions_[used_];
    return pointers_[used_++];
  }

  ow_tensor *add(const std::optional<Tensor> &tensor) {
    tensors_[used_] = nullptr;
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
    case OW_KIND_DTYPE: return take_dtype(from, to.as.dtype);
    case OW_KIND_STRING: return take_string(from, to.as.string);
    case OW_KIND_INTS: return take_list(from.tryToIntList(), to.as.ints);
    case OW_KIND_FLOATS: return take_list(from.tryToDoubleList(), to.as.floats);
    case OW_KIND_TENSOR:
      to.as.tensor = from.isTensor() ? add(from.toTensor()) : nullptr;
      return from.isTensor();
    case OW_KIND_TENSORS:
      return add_list(from.tryToTensorList(), to.as.tensors) ||
             add_list(from.tryToListOptionalTensor(), to.as.tensors);
    case OW_KIND_OUTPUT:
      to.as.output = from.isTensor() ? add(from.toTensor()) : nullptr;
      return from.isTensor();
    case OW_KIND_OUTPUTS: return add_list(from.tryToTensorList(), to.as.outputs);
    }
    return false;
  }

  Room<ow_value> values_;
  Room<const Tensor *> tensors_; // The inputs, and then the outputs.
  Room<ow_tensor> descriptions_;
  Room<ow_tensor *> pointers_; // To the descriptions, as lists of tensors need them.
  size_t used_ = 0;            // Of those three.
  size_t inputs_ = 0;
  Room<char, 64> text_;
  size_t characters_ = 0;
  const ow_parameter *mistyped_ = nullptr;
  bool described_ = true;
};

} // namespace opweave::detail

#endif
