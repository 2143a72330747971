#include <opweave/registry.h>

#include <string.h>

const ow_op *ow_find_op_in(const ow_registry *registry, const char *name) {
  if (registry == NULL || name == NULL) {
    return NULL;
  }
  size_t low = 0;
  size_t high = registry->count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    const int order = strcmp(name, registry->ops[middle]->name);
    if (order == 0) {
      return registry->ops[middle];
    }
    if (order < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return NULL;
}
