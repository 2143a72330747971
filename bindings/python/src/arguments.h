// Python's arguments, matched with an op's parameters and boxed.
#ifndef OPWEAVE_PYTHON_ARGUMENTS_H
#define OPWEAVE_PYTHON_ARGUMENTS_H

#include "array.h"

#include <forward_list>
#include <memory_resource>
#include <string_view>
#include <vector>

namespace opweave {

// What a caller passed, as in Python's vectorcall protocol.
struct Given {
  PyObject *const *values; // The positional ones, and then one for each keyword.
  size_t positional;
  PyObject *keywords; // A tuple, or null.
};

// An op's output parameters.
struct Outputs {
  size_t first = 0;
  size_t count = 0;
  bool any_number = false; // It has one, which is a list.

  // Whether Python gives and gets a list.
  bool listed() const { return any_number || count > 1; }
};

Outputs outputs_of(const ow_op &op);

// An argument as a list of tensors.
ow_tensors tensors_in(const ow_value &value);

// Owns everything that its values point to. Whatever goes wrong is a Refusal.
class Arguments {
public:
  Arguments(const ow_op &op, Given passed);
  Arguments(const Arguments &) = delete;
  Arguments &operator=(const Arguments &) = delete;

  const ow_value *values() const { return values_.data(); }

  // The dtype that `out_dtype` asks of each result, or none if it is None.
  std::vector<ow_dtype> result_dtypes(size_t count) const;
  nb::handle out_dtype() const { return out_dtype_; }

  // An array or a list of them. Invalid until one has been given or set.
  nb::handle output() const { return output_; }
  void set_output(nb::handle output, Access access);

  Library library() const { return library_; } // Of the first array.
  nb::handle value() const { return value_; }  // One that is a graph's Value, or an invalid handle.
  bool has_pytorch() const { return has_pytorch_; }
  double elements() const { return elements_; } // In all of the arrays.

  // `action` may throw Unsuitable.
  template <typename Action> void for_each_array(Action action) const {
    for (const NamedArray &named : arrays_) {
      about(op_, named.name, [&] { action(named.array); });
    }
  }

private:
  struct NamedArray {
    NamedArray(const char *parameter, nb::handle object, Access access)
        : name(parameter), array(object, access) {}
    const char *name;
    Array array;
  };

  std::pmr::vector<nb::handle> match(Given passed);
  void gather_outputs(const std::pmr::vector<nb::handle> &given);
  void set(size_t position, nb::handle value);
  ow_value convert(const ow_parameter &parameter, nb::handle value);
  template <typename Item> Item *allocate(size_t count);
  template <typename Item, typename List, typename Convert>
  List convert_list(const nb::tuple &items, Convert convert_item);
  const char *keep(std::string_view text);
  const ow_tensor *keep(ow_scalar number);
  ow_tensor *share(const ow_parameter &parameter, nb::handle object, Access access);

  const ow_op &op_;
  Outputs outputs_;

  // Most calls fit, and so are spared the heap.
  std::byte room_[2048];
  std::pmr::monotonic_buffer_resource memory_{room_, sizeof room_};

  std::pmr::vector<ow_value> values_;
  std::pmr::forward_list<NamedArray> arrays_; // A list, so that its tensors never move.
  nb::object out_dtype_ = nb::none();
  nb::object output_;
  nb::handle value_;
  Access output_access_ = Access::write;
  Library library_ = Library::numpy;
  bool has_pytorch_ = false;
  double elements_ = 0;
};

} // namespace opweave

#endif
