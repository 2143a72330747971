#include "call.h"

#include "values.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <functional>
#include <string_view>

namespace opweave {
namespace {

// Below this, a call is over in microseconds, sooner than another thread could wake to the GIL.
constexpr double large_elements = 262144;

// An empty tensor can be cut into more pieces than there is memory to describe.
constexpr size_t most_results = size_t{1} << 20;

bool is_output(const ow_parameter &parameter) {
  return parameter.kind == OW_KIND_OUTPUT || parameter.kind == OW_KIND_OUTPUTS;
}

size_t output_position(const ow_op &op) {
  const ow_parameter *end = op.parameters + op.parameter_count;
  return static_cast<size_t>(std::find_if(op.parameters, end, is_output) - op.parameters);
}

// The position of the parameter called `name`, or the number of parameters.
size_t position_of(const ow_op &op, std::string_view name) {
  size_t k = 0;
  while (k < op.parameter_count && name != op.parameters[k].name) {
    k++;
  }
  return k;
}

// The same for a keyword. The output is also called `out`, and a name that Python reserves is
// written with an underscore after it.
size_t keyword_position(const ow_op &op, std::string_view keyword) {
  const size_t exact = position_of(op, keyword);
  if (exact < op.parameter_count || keyword.empty()) {
    return exact;
  }
  if (keyword == "out" && !op.in_place) {
    return output_position(op);
  }
  return keyword.back() == '_' ? position_of(op, keyword.substr(0, keyword.size() - 1)) : exact;
}

template <typename Item, typename Convert>
std::vector<Item> convert_items(const nb::tuple &items, Convert convert_item) {
  std::vector<Item> converted;
  converted.reserve(items.size());
  try {
    for (const nb::handle item : items) {
      converted.push_back(convert_item(item));
    }
  } catch (const Unsuitable &unsuitable) {
    throw Unsuitable("[" + std::to_string(converted.size()) + "] " + unsuitable.what());
  }
  return converted;
}

} // namespace

Refusal Call::refusal(const std::string &cause) const {
  return Refusal(op_.short_name + (": " + cause));
}

// Runs `action`, and supplies the subject if it finds something unsuitable.
template <typename Action> auto Call::about(const char *subject, Action action) const {
  try {
    return action();
  } catch (const Unsuitable &unsuitable) {
    const char *rest = unsuitable.what();
    throw refusal(std::string(subject) + (rest[0] == '[' ? "" : " ") + rest);
  }
}

template <typename Action> ow_status Call::without_gil_if_large(Action action) const {
  if (elements_ < large_elements) {
    return action();
  }
  const nb::gil_scoped_release released;
  return action();
}

Call::Call(const ow_op &op, const nb::args &args, const nb::kwargs &kwargs)
    : op_(op), output_(output_position(op)), values_(op.parameter_count) {
  const std::vector<nb::handle> given = match(args, kwargs);
  const nb::handle out = given[output_];
  if (out.is_valid() && !out.is_none()) {
    result_ = nb::borrow(out);
  }

  for (size_t k = 0; k < op.parameter_count; k++) {
    const ow_parameter &parameter = op.parameters[k];
    if (k == output_ && !result_.is_valid() && !op.in_place) {
      continue;
    }
    if (const nb::handle value = given[k]; value.is_valid()) {
      values_[k] = about(parameter.name, [&] { return convert(parameter, value); });
    } else if (parameter.default_value != nullptr) {
      values_[k] = *parameter.default_value;
    } else {
      throw refusal(std::string("the argument ") + parameter.name + " is missing");
    }
  }
}

void Call::provide_output(const ow_context &context) {
  if (result_.is_valid()) {
    check_dtypes();
    return;
  }
  result_ = allocate_results(context);
  values_[output_] = about("the result", [&] { return convert(op_.parameters[output_], result_); });
}

// What the caller gave for each parameter, or an invalid handle.
std::vector<nb::handle> Call::match(const nb::args &args, const nb::kwargs &kwargs) {
  std::vector<nb::handle> given(op_.parameter_count);
  for (size_t k = 0; k < args.size(); k++) {
    if (k == op_.parameter_count || op_.parameters[k].keyword_only) {
      throw refusal("too many positional arguments (" + std::to_string(args.size()) + ") for " +
                    op_.schema);
    }
    given[k] = args[k];
  }
  for (const auto &[key, value] : kwargs) {
    const std::string_view name = nb::borrow<nb::str>(key).c_str();
    if (const size_t k = keyword_position(op_, name); k < op_.parameter_count) {
      if (given[k].is_valid()) {
        throw refusal("the argument " + std::string(name) + " is given twice");
      }
      given[k] = value;
    } else if (name == "out_dtype") {
      out_dtype_ = nb::borrow(value);
    } else if (name != "out" || !value.is_none()) {
      throw refusal("there is no argument " + std::string(name) + " in " + op_.schema);
    }
  }
  return given;
}

ow_value Call::convert(const ow_parameter &parameter, nb::handle value) {
  ow_value boxed{};
  if (value.is_none() && parameter.optional && parameter.kind != OW_KIND_TENSORS) {
    return boxed;
  }
  boxed.kind = parameter.kind;
  switch (parameter.kind) {
  case OW_KIND_NONE: break;
  case OW_KIND_BOOL: boxed.as.boolean = to_bool(value); break;
  case OW_KIND_INT: boxed.as.integer = to_int(value); break;
  case OW_KIND_FLOAT: boxed.as.real = to_float(value); break;
  case OW_KIND_SCALAR: boxed.as.scalar = to_scalar(value); break;
  case OW_KIND_MEMORY_FORMAT: boxed.as.memory_format = to_memory_format(value); break;
  case OW_KIND_TENSOR: boxed.as.tensor = share(value, Access::read); break;
  case OW_KIND_OUTPUT: boxed.as.output = share(value, Access::write); break;
  case OW_KIND_INTS:
    ints_.push_front(convert_items<int64_t>(number_items(value, parameter.length), to_int));
    boxed.as.ints = {ints_.front().data(), ints_.front().size()};
    break;
  case OW_KIND_FLOATS:
    floats_.push_front(convert_items<double>(number_items(value, parameter.length), to_float));
    boxed.as.floats = {floats_.front().data(), floats_.front().size()};
    break;
  case OW_KIND_TENSORS:
    tensors_.push_front(convert_items<ow_tensor *>(list_items(value), [&](nb::handle item) {
      return item.is_none() && parameter.optional ? nullptr : share(item, Access::read);
    }));
    boxed.as.tensors = {tensors_.front().data(), tensors_.front().size()};
    break;
  case OW_KIND_OUTPUTS:
    tensors_.push_front(convert_items<ow_tensor *>(
        list_items(value), [&](nb::handle item) { return share(item, Access::write); }));
    boxed.as.outputs = {tensors_.front().data(), tensors_.front().size()};
    break;
  }
  return boxed;
}

ow_tensor *Call::share(nb::handle object, Access access) {
  ow_tensor *tensor = arrays_.emplace_front(object, access).tensor();
  if (!first_array_.is_valid()) {
    first_array_ = object;
  }
  // In floating point, as nothing has yet checked that the product fits.
  double size = 1;
  for (int d = 0; d < tensor->rank; d++) {
    size *= static_cast<double>(tensor->sizes[d]);
  }
  elements_ += size;
  return tensor;
}

std::vector<ow_tensor> Call::result_layouts(ow_context context) const {
  const bool many = op_.parameters[output_].kind == OW_KIND_OUTPUTS;
  std::vector<ow_tensor> layouts(many ? 16 : 1);
  for (;;) {
    ow_shapes results = {layouts.data(), layouts.size(), 0};
    const ow_status status = without_gil_if_large(
        [&] { return op_.shape(&context, values_.data(), values_.size(), &results); });
    if (status == OW_OK) {
      layouts.resize(results.count);
      return layouts;
    }
    const bool ran_out = status == OW_ERROR_CAPACITY && results.count >= results.capacity;
    if (!many || !ran_out || layouts.size() >= most_results) {
      throw Refusal(context.message);
    }
    layouts.resize(4 * layouts.size());
  }
}

// The dtype that `out_dtype` asks of each result, or none if it is None.
std::vector<ow_dtype> Call::result_dtypes(size_t count) const {
  if (out_dtype_.is_none()) {
    return {};
  }
  return about("out_dtype", [&] {
    if (!is_list(out_dtype_)) {
      return std::vector<ow_dtype>(count, to_dtype(out_dtype_));
    }
    if (nb::len(out_dtype_) != count) {
      throw Unsuitable("must list one dtype for each of the " + std::to_string(count) +
                       " results, not " + std::to_string(nb::len(out_dtype_)));
    }
    return convert_items<ow_dtype>(list_items(out_dtype_), to_dtype);
  });
}

nb::object Call::allocate_results(const ow_context &context) const {
  std::vector<ow_tensor> layouts = result_layouts(context);
  const std::vector<ow_dtype> dtypes = result_dtypes(layouts.size());
  const nb::handle model = first_array_.is_valid() ? first_array_ : nb::none();
  nb::list results;
  for (size_t k = 0; k < layouts.size(); k++) {
    if (!dtypes.empty()) {
      layouts[k].dtype = dtypes[k];
    }
    results.append(about("the result", [&] { return allocate(layouts[k], model); }));
  }
  return op_.parameters[output_].kind == OW_KIND_OUTPUTS ? nb::object(results) : results[0];
}

void Call::check_dtypes() const {
  const ow_value &out = values_[output_];
  const ow_outputs outputs =
      out.kind == OW_KIND_OUTPUTS ? out.as.outputs : ow_outputs{&out.as.output, 1};
  const std::vector<ow_dtype> dtypes = result_dtypes(outputs.count);
  for (size_t k = 0; k < dtypes.size(); k++) {
    if (outputs.at[k]->dtype != dtypes[k]) {
      throw refusal(std::string("out_dtype is ") + ow_dtype_name(dtypes[k]) + ", but " +
                    op_.parameters[output_].name + " is " + ow_dtype_name(outputs.at[k]->dtype));
    }
  }
}

void Call::keep() {
  for (Array &array : arrays_) {
    array.watch();
  }
}

nb::object Call::run(const ow_context &settings) const {
  ow_context context; // Copying the room for its message would slow a small call down.
  std::memcpy(&context, &settings, offsetof(ow_context, message));
  if (std::any_of(arrays_.begin(), arrays_.end(), std::mem_fn(&Array::has_moved))) {
    throw refusal("a tensor has been given other memory since it was bound; bind it again");
  }
  if (without_gil_if_large([&] { return op_.call(&context, values_.data(), values_.size()); }) !=
      OW_OK) {
    throw Refusal(context.message);
  }
  return result_;
}

} // namespace opweave
