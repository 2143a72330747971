#include "arguments.h"

#include "numpy.h"
#include "values.h"

#include <nanobind/stl/string_view.h>

namespace opweave {
namespace {

bool is_output(const ow_parameter &parameter) {
  return parameter.kind == OW_KIND_OUTPUT || parameter.kind == OW_KIND_OUTPUTS;
}

bool is_given(nb::handle value) {
  return value.is_valid() && !value.is_none();
}

// The position of the parameter called `name`, or the number of parameters.
size_t position_of(const ow_op &op, std::string_view name) {
  size_t k = 0;
  while (k < op.parameter_count && name != op.parameters[k].name) {
    k++;
  }
  return k;
}

// The same for a keyword. A name that Python reserves is written with an underscore after it.
size_t keyword_position(const ow_op &op, std::string_view keyword) {
  const size_t exact = position_of(op, keyword);
  return exact == op.parameter_count && !keyword.empty() && keyword.back() == '_'
             ? position_of(op, keyword.substr(0, keyword.size() - 1))
             : exact;
}

// As in PyTorch, a number may stand for an operand, but not for an op's only one.
bool takes_numbers(const ow_op &op) {
  size_t operands = op.in_place ? 1 : 0;
  for (size_t k = 0; k < op.parameter_count; k++) {
    operands += op.parameters[k].kind == OW_KIND_TENSOR ? 1 : 0;
  }
  return operands > 1;
}

} // namespace

Outputs outputs_of(const ow_op &op) {
  Outputs outputs;
  for (size_t k = op.parameter_count; k-- > 0;) {
    if (is_output(op.parameters[k])) {
      outputs = {k, outputs.count + 1, op.parameters[k].kind == OW_KIND_OUTPUTS};
    }
  }
  return outputs;
}

ow_tensors tensors_in(const ow_value &value) {
  switch (value.kind) {
  case OW_KIND_TENSOR: return {&value.as.tensor, 1};
  case OW_KIND_OUTPUT: return {&value.as.output, 1};
  case OW_KIND_TENSORS: return value.as.tensors;
  case OW_KIND_OUTPUTS: return {value.as.outputs.at, value.as.outputs.count};
  default: return {};
  }
}

Arguments::Arguments(const ow_op &op, Given passed)
    : op_(op), outputs_(outputs_of(op)), values_(op.parameter_count, &memory_), arrays_(&memory_) {
  const std::pmr::vector<nb::handle> given = match(passed);
  for (size_t k = 0; k < op.parameter_count; k++) {
    const ow_parameter &parameter = op.parameters[k];
    if (is_output(parameter) && !op.in_place) {
      continue;
    }
    if (given[k].is_valid()) {
      set(k, given[k]);
    } else if (parameter.default_value != nullptr) {
      values_[k] = *parameter.default_value;
    } else {
      throw refusal(op, std::string("the argument ") + parameter.name + " is missing");
    }
  }
  if (op.in_place) {
    output_ = nb::borrow(given[outputs_.first]);
  } else {
    gather_outputs(given);
  }
}

// What the caller gave for each parameter, or an invalid handle. One more entry is for `out`, which
// stands for all of the outputs whatever their names.
std::pmr::vector<nb::handle> Arguments::match(Given passed) {
  const size_t count = op_.parameter_count;
  std::pmr::vector<nb::handle> given(count + 1, &memory_);
  for (size_t k = 0; k < passed.positional; k++) {
    if (k == count || op_.parameters[k].keyword_only) {
      throw refusal(op_, "too many positional arguments (" + std::to_string(passed.positional) +
                             ") for " + op_.schema);
    }
    given[k] = passed.values[k];
  }
  const size_t keywords = passed.keywords != nullptr ? nb::len(passed.keywords) : 0;
  for (size_t n = 0; n < keywords; n++) {
    const auto name = nb::cast<std::string_view>(nb::handle(PyTuple_GET_ITEM(passed.keywords, n)));
    const nb::handle value = passed.values[passed.positional + n];
    const size_t k = keyword_position(op_, name);
    const bool names_all_outputs =
        name == "out" && (k == count || (is_output(op_.parameters[k]) && is_list(value)));
    if (names_all_outputs && (!op_.in_place || value.is_none())) {
      given[count] = value;
    } else if (k < count && !given[k].is_valid()) {
      given[k] = value;
    } else if (k < count) {
      throw refusal(op_, "the argument " + std::string(name) + " is given twice");
    } else if (name == "out_dtype") {
      out_dtype_ = nb::borrow(value);
    } else {
      throw refusal(op_, "there is no argument " + std::string(name) + " in " + op_.schema);
    }
  }
  return given;
}

void Arguments::gather_outputs(const std::pmr::vector<nb::handle> &given) {
  const nb::handle all = given.back();
  size_t named = 0;
  for (size_t k = outputs_.first; k < op_.parameter_count; k++) {
    named += is_output(op_.parameters[k]) && is_given(given[k]) ? 1 : 0;
  }
  if (named > 0 && is_given(all)) {
    throw refusal(op_, "the argument out is given twice");
  }
  if (named > 0 && named < outputs_.count) {
    throw refusal(op_, "give all of its " + std::to_string(outputs_.count) + " outputs, or none");
  }
  if (named > 1) {
    nb::list outputs;
    for (size_t k = outputs_.first; k < op_.parameter_count; k++) {
      if (is_output(op_.parameters[k])) {
        outputs.append(given[k]);
      }
    }
    set_output(outputs, Access::write);
  } else if (named == 1 || is_given(all)) {
    set_output(named == 1 ? given[outputs_.first] : all, Access::write);
  }
}

void Arguments::set_output(nb::handle output, Access access) {
  output_access_ = access;
  output_ = nb::borrow(output);
  if (outputs_.count == 1) {
    set(outputs_.first, output);
    return;
  }
  const nb::tuple items = about(op_, "out", [&] { return list_items(output); });
  if (items.size() != outputs_.count) {
    throw refusal(op_, "out must list " + std::to_string(outputs_.count) + " arrays, not " +
                           std::to_string(items.size()));
  }
  for (size_t k = outputs_.first, item = 0; k < op_.parameter_count; k++) {
    if (is_output(op_.parameters[k])) {
      set(k, items[item++]);
    }
  }
}

std::vector<ow_dtype> Arguments::result_dtypes(size_t count) const {
  const nb::handle wanted = out_dtype_;
  if (wanted.is_none()) {
    return {};
  }
  return about(op_, "out_dtype", [&] {
    if (!is_list(wanted)) {
      return std::vector<ow_dtype>(count, to_dtype(wanted));
    }
    const nb::tuple items = list_items(wanted);
    if (items.size() != count) {
      throw Unsuitable("must list one dtype for each of the " + std::to_string(count) +
                       " results, not " + std::to_string(items.size()));
    }
    std::vector<ow_dtype> dtypes(count);
    convert_items(items, dtypes.data(), to_dtype);
    return dtypes;
  });
}

void Arguments::set(size_t position, nb::handle value) {
  const ow_parameter &parameter = op_.parameters[position];
  values_[position] = about(op_, parameter.name, [&] { return convert(parameter, value); });
}

template <typename Item> Item *Arguments::allocate(size_t count) {
  return std::pmr::polymorphic_allocator<Item>(&memory_).allocate(count);
}

template <typename Item, typename List, typename Convert>
List Arguments::convert_list(const nb::tuple &items, Convert convert_item) {
  Item *converted = allocate<Item>(items.size());
  convert_items(items, converted, convert_item);
  return {converted, items.size()};
}

ow_value Arguments::convert(const ow_parameter &parameter, nb::handle value) {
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
  case OW_KIND_DTYPE: boxed.as.dtype = to_dtype(value); break;
  case OW_KIND_STRING: boxed.as.string = keep(to_text(value)); break;
  case OW_KIND_TENSOR:
    boxed.as.tensor = is_python_number(value) && takes_numbers(op_) && !numpy::is_scalar(value)
                          ? keep(to_scalar(value))
                          : share(parameter, value, Access::read);
    break;
  case OW_KIND_OUTPUT: boxed.as.output = share(parameter, value, output_access_); break;
  case OW_KIND_INTS:
    boxed.as.ints = convert_list<int64_t, ow_ints>(number_items(value, parameter.length), to_int);
    break;
  case OW_KIND_FLOATS:
    boxed.as.floats =
        convert_list<double, ow_floats>(number_items(value, parameter.length), to_float);
    break;
  case OW_KIND_TENSORS:
    boxed.as.tensors =
        convert_list<ow_tensor *, ow_tensors>(list_items(value), [&](nb::handle item) {
          return item.is_none() && parameter.optional ? nullptr
                                                      : share(parameter, item, Access::read);
        });
    break;
  case OW_KIND_OUTPUTS:
    boxed.as.outputs = convert_list<ow_tensor *, ow_outputs>(
        list_items(value), [&](nb::handle item) { return share(parameter, item, output_access_); });
    break;
  }
  return boxed;
}

const char *Arguments::keep(std::string_view text) {
  char *kept = allocate<char>(text.size() + 1);
  kept[text.copy(kept, text.size())] = '\0';
  return kept;
}

const ow_tensor *Arguments::keep(ow_scalar number) {
  const ow_scalar *kept = new (allocate<ow_scalar>(1)) ow_scalar(number);
  return new (allocate<ow_tensor>(1)) ow_tensor(ow_number_tensor(kept));
}

ow_tensor *Arguments::share(const ow_parameter &parameter, nb::handle object, Access access) {
  const bool first = arrays_.empty();
  Array &array = arrays_.emplace_front(parameter.name, object, access).array;
  library_ = first ? array.library() : library_;
  value_ = array.library() == Library::graph ? array.object() : value_;
  has_pytorch_ |= array.library() == Library::pytorch;

  // In floating point, as nothing has yet checked that the product fits.
  ow_tensor *tensor = array.tensor();
  double size = 1;
  for (int d = 0; d < tensor->rank; d++) {
    size *= static_cast<double>(tensor->sizes[d]);
  }
  elements_ += size;
  return tensor;
}

} // namespace opweave
