#include "registry.h"

#include <nanobind/stl/string_view.h>

#include <cstddef>
#include <cstring>
#include <map>

namespace opweave {
namespace {

// Guarded by the GIL. Libraries are never unloaded, so the entries stay valid.
std::map<const ow_op *, Op> entries;
std::map<std::string_view, const Op *> ops;

const Op *adopt(const ow_registry &registry, size_t k) {
  const bool current = registry.revision >= 1;
  Op &op = entries[registry.ops[k]];
  const size_t released_bytes = offsetof(ow_op, shape) + sizeof op.shape;
  std::memcpy(static_cast<ow_op *>(&op), registry.ops[k], current ? sizeof(ow_op) : released_bytes);
  op.doc = current && registry.docs != nullptr ? registry.docs[k] : "";
  op.knows_avx512 = current;
  return &op;
}

bool is_built_in(const Op &op) {
  const ow_op *built_in = ow_find_op(op.name);
  return built_in != nullptr && built_in->call == op.call;
}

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
    if (!replace && known != ops.end() && known->second->call != op->call &&
        !is_built_in(*known->second)) {
      throw Refusal(std::string("there is already an op called ") + op->name);
    }
  }
  nb::list added;
  for (size_t k = 0; k < registry.count; k++) {
    const Op *op = adopt(registry, k);
    ops[op->name] = op;
    added.append(nb::cast(op, nb::rv_policy::reference));
  }
  return added;
}

const Op &find_op(nb::handle name) {
  if (nb::isinstance<Op>(name)) {
    return *nb::inst_ptr<Op>(name);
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
