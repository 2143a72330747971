// A library whose tensors are laid out for another maximum rank.
#include <opweave/registry.h>

const ow_registry *other_rank_op_registry(void) {
  static const ow_registry registry = {.max_rank = 6};
  return &registry;
}
