#include "call/saved.h"

#include "run/builder.h"

#include <string.h>

// An argument as a list of tensors.
static ow_tensors tensors_of(const ow_value *value) {
  switch (value->kind) {
  case OW_KIND_TENSOR: return (ow_tensors){&value->as.tensor, 1};
  case OW_KIND_OUTPUT: return (ow_tensors){(const ow_tensor *const *)&value->as.output, 1};
  case OW_KIND_TENSORS: return value->as.tensors;
  case OW_KIND_OUTPUTS:
    return (ow_tensors){(const ow_tensor *const *)value->as.outputs.at, value->as.outputs.count};
  default: return (ow_tensors){NULL, 0};
  }
}

const ow_tensor *owi_next_tensor(owi_tensor_cursor *cursor) {
  for (; cursor->argument < cursor->count; ++cursor->argument, cursor->next = 0) {
    const ow_tensors list = tensors_of(&cursor->args[cursor->argument]);
    while (list.at != NULL && cursor->next < list.count) {
      if (list.at[cursor->next++] != NULL) {
        return list.at[cursor->next - 1];
      }
    }
  }
  return NULL;
}

typedef struct copier {
  char *memory;
  size_t used;
  void *const *data;
} copier;

// NULL if there is nothing to copy, or it is only being counted.
static void *keep(copier *c, const void *original, size_t bytes) {
  char *copy = c->memory != NULL && original != NULL ? c->memory + c->used : NULL;
  c->used += original != NULL ? owi_whole_words(bytes) : 0;
  return copy != NULL ? memcpy(copy, original, bytes) : NULL;
}

static ow_tensor *keep_tensor(copier *c, const ow_tensor *original) {
  ow_tensor *copy = keep(c, original, sizeof *original);
  if (copy != NULL) {
    copy->data = c->data != NULL ? *c->data++ : copy->data;
    copy->dim_order = (ow_ints){NULL, 0};
  }
  return copy;
}

static ow_tensor **keep_tensors(copier *c, ow_tensors list) {
  ow_tensor **copy = keep(c, (const void *)list.at, list.count * sizeof(ow_tensor *));
  for (size_t k = 0; list.at != NULL && k < list.count; ++k) {
    ow_tensor *item = keep_tensor(c, list.at[k]);
    if (copy != NULL) {
      copy[k] = item;
    }
  }
  return copy;
}

static ow_value keep_value(copier *c, ow_value value) {
  switch (value.kind) {
  case OW_KIND_INTS:
    value.as.ints.at = keep(c, value.as.ints.at, value.as.ints.count * sizeof(int64_t));
    break;
  case OW_KIND_FLOATS:
    value.as.floats.at = keep(c, value.as.floats.at, value.as.floats.count * sizeof(double));
    break;
  case OW_KIND_STRING:
    value.as.string =
        keep(c, value.as.string, value.as.string != NULL ? strlen(value.as.string) + 1 : 0);
    break;
  case OW_KIND_TENSOR: value.as.tensor = keep_tensor(c, value.as.tensor); break;
  case OW_KIND_OUTPUT: value.as.output = keep_tensor(c, value.as.output); break;
  case OW_KIND_TENSORS:
    value.as.tensors.at = (const ow_tensor *const *)keep_tensors(c, value.as.tensors);
    break;
  case OW_KIND_OUTPUTS: value.as.outputs.at = keep_tensors(c, tensors_of(&value)); break;
  default: break;
  }
  return value;
}

size_t owi_save_arguments(void *memory, const ow_value *args, size_t count, void *const *data) {
  copier c = {memory, owi_whole_words(count * sizeof *args), data};
  for (size_t k = 0; k < count; ++k) {
    const ow_value copy = keep_value(&c, args[k]);
    if (memory != NULL) {
      ((ow_value *)memory)[k] = copy;
    }
  }
  return c.used;
}
