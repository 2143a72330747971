#include "call.h"

#include <string.h>

void owt_start_call(owt_call *call, const owt_subject *subject, const ow_op *op) {
  call->subject = subject;
  call->op = op;
  call->fit = OWT_FIT_UNKNOWN;
  call->operand_count = 0;
  memset(call->arguments, 0, op->parameter_count * sizeof *call->arguments);
}

void owt_copy_call(owt_call *to, const owt_call *from) {
  memcpy(to, from, offsetof(owt_call, arguments));
  memcpy(to->arguments, from->arguments, from->op->parameter_count * sizeof *to->arguments);
  memcpy(to->operands, from->operands, from->operand_count * sizeof *to->operands);
}

owt_operand *owt_add_operand(owt_call *call, size_t parameter) {
  if (call->operand_count == OWT_MAX_TENSORS) {
    return NULL;
  }
  size_t place = call->operand_count++;
  for (; place > 0 && call->operands[place - 1].parameter > parameter; place--) {
    call->operands[place] = call->operands[place - 1];
  }
  call->operands[place] = (owt_operand){.parameter = parameter, .tensor.dtype = OW_FLOAT32};
  call->arguments[parameter].value.kind = call->op->parameters[parameter].kind;
  return &call->operands[place];
}

void owt_remove_operands(owt_call *call, size_t parameter) {
  size_t kept = 0;
  for (size_t k = 0; k < call->operand_count; k++) {
    if (call->operands[k].parameter != parameter) {
      call->operands[kept++] = call->operands[k];
    }
  }
  call->operand_count = kept;
}

bool owt_set_argument(owt_call *call, size_t parameter, const ow_value *value) {
  owt_argument *argument = &call->arguments[parameter];
  const size_t ints = value->kind == OW_KIND_INTS ? value->as.ints.count : 0;
  const size_t floats = value->kind == OW_KIND_FLOATS ? value->as.floats.count : 0;
  if (ints + floats > OWT_MAX_ITEMS) {
    return false;
  }
  argument->value = *value;
  for (size_t k = 0; k < ints; k++) {
    argument->items.ints[k] = value->as.ints.at[k];
  }
  for (size_t k = 0; k < floats; k++) {
    argument->items.floats[k] = value->as.floats.at[k];
  }
  return true;
}

bool owt_is_written(const ow_parameter *parameter) {
  return parameter->kind == OW_KIND_OUTPUT || parameter->kind == OW_KIND_OUTPUTS;
}

size_t owt_output_parameter(const ow_op *op, size_t k) {
  size_t found = 0;
  for (size_t parameter = 0, seen = 0; parameter < op->parameter_count && seen <= k; parameter++) {
    if (owt_is_written(&op->parameters[parameter])) {
      found = parameter;
      seen++;
    }
  }
  return found;
}

bool owt_takes_tensors(const ow_parameter *parameter) {
  return parameter->kind == OW_KIND_TENSOR || parameter->kind == OW_KIND_TENSORS ||
         owt_is_written(parameter);
}

bool owt_is_output(const owt_call *call, const owt_operand *operand) {
  return !operand->none && owt_is_written(&call->op->parameters[operand->parameter]);
}

bool owt_is_input(const owt_call *call, const owt_operand *operand) {
  return !operand->none && (call->op->in_place || !owt_is_output(call, operand));
}

int64_t owt_numel(const ow_tensor *tensor) {
  if (tensor->rank < 0 || tensor->rank > OW_MAX_RANK) {
    return -1;
  }
  int64_t numel = 1;
  bool empty = false;
  bool overflows = false;
  for (int d = 0; d < tensor->rank; d++) {
    if (tensor->sizes[d] < 0) {
      return -1;
    }
    empty |= tensor->sizes[d] == 0;
    overflows |= __builtin_mul_overflow(numel, tensor->sizes[d], &numel);
  }
  if (empty) {
    return 0;
  }
  return overflows ? -1 : numel;
}

bool owt_find_span(const ow_tensor *tensor, owt_span *span) {
  const int64_t width = (int64_t)ow_dtype_size(tensor->dtype);
  const int64_t numel = owt_numel(tensor);
  *span = (owt_span){0, 0};
  if (width == 0 || numel <= 0) {
    return width != 0 && numel == 0;
  }
  owt_span found = {0, width};
  for (int d = 0; d < tensor->rank; d++) {
    int64_t reach = 0;
    int64_t *side = tensor->strides[d] < 0 ? &found.begin : &found.end;
    if (__builtin_mul_overflow(tensor->sizes[d] - 1, tensor->strides[d], &reach) ||
        __builtin_mul_overflow(reach, width, &reach) ||
        __builtin_add_overflow(*side, reach, side)) {
      return false;
    }
  }
  ptrdiff_t length = 0;
  if (__builtin_sub_overflow(found.end, found.begin, &length)) {
    return false;
  }
  *span = found;
  return true;
}

void owt_advance(owt_cursor *cursor, const ow_tensor *tensor) {
  for (int d = tensor->rank - 1; d >= 0; d--) {
    if (++cursor->coordinate[d] < tensor->sizes[d]) {
      cursor->offset += tensor->strides[d];
      return;
    }
    cursor->coordinate[d] = 0;
    cursor->offset -= (tensor->sizes[d] - 1) * tensor->strides[d];
  }
}
