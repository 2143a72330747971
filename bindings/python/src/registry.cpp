#include "registry.h"

#include <nanobind/stl/string_view.h>

#include <map>

namespace opweave {
namespace {

// Guarded by the GIL. Libraries are never unloaded, so the entries stay valid.
std::map<std::string_view, const ow_op *> ops;

// The end of a message that names the op whose full or short name is nearest to `name`.
std::string suggestion(nb::handle name) {
  nb::dict full_names;
  for (const auto &[full_name, op] : ops) {
    full_names[op->name] = op->name;
    full_names[op->short_name] = op->name;
  }
  const nb::list nearest(
      nb::module_::import_("difflib").attr("get_close_matches")(name, full_names, 1));
  if (nearest.empty()) {
    return "";
  }
  return std::string("; did you mean ") + nb::repr(full_names[nearest[0]]).c_str() + "?";
}

} // namespace

nb::list add_ops(const ow_registry &registry, bool replace) {
  if (registry.max_rank != OW_MAX_RANK) {
    throw Refusal("the library was built for a maximum rank of " +
                  std::to_string(registry.max_rank) + ", not " + std::to_string(OW_MAX_RANK));
  }
  for (size_t k = 0; k < registry.count; k++) {
    const ow_op *op = registry.ops[k];
    const auto known = ops.find(op->name);
    if (!replace && known != ops.end() && known->second != op &&
        known->second != ow_find_op(op->name)) {
      throw Refusal(std::string("there is already an op called ") + op->name);
    }
  }
  nb::list descriptions;
  for (size_t k = 0; k < registry.count; k++) {
    const ow_op *op = registry.ops[k];
    ops[op->name] = op;
    const bool documented = registry.revision >= 1 && registry.docs != nullptr;
    descriptions.append(
        nb::make_tuple(nb::cast(op, nb::rv_policy::reference), documented ? registry.docs[k] : ""));
  }
  return descriptions;
}

const ow_op &find_op(nb::handle name) {
  if (nb::isinstance<ow_op>(name)) {
    return *nb::inst_ptr<ow_op>(name);
  }
  std::string_view text;
  if (!nb::try_cast(name, text)) {
    throw Refusal(std::string("an op's name ") + wrong_type("a str", name).what());
  }
  const auto found = ops.find(text);
  if (found == ops.end()) {
    throw Refusal(std::string("there is no op called ") + nb::repr(name).c_str() +
                  suggestion(name));
  }
  return *found->second;
}

nb::list op_names() {
  nb::list names;
  for (const auto &[name, op] : ops) {
    names.append(name);
  }
  return names;
}

} // namespace opweave
