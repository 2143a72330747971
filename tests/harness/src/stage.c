#include "stage.h"

#include "element.h"
#include "random.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *owt_allocate(size_t size) {
  void *bytes = malloc(size > 0 ? size : 1);
  if (bytes == NULL) {
    (void)fprintf(stderr, "the test harness could not allocate %zu bytes\n", size);
    abort();
  }
  return bytes;
}

static void release(void *bytes, size_t size) {
  (void)size;
  free(bytes);
}

const owt_memory owt_guarded_memory = {owt_allocate, release, 64};
const owt_memory owt_exact_memory = {owt_allocate, release, 0};

static void widen(owt_span *span, owt_span other, int64_t shift) {
  span->begin = other.begin + shift < span->begin ? other.begin + shift : span->begin;
  span->end = other.end + shift > span->end ? other.end + shift : span->end;
}

owt_span owt_claim(const owt_call *call, const owt_operand *operand) {
  owt_span span = {0, 0};
  if (operand->none || operand->no_data) {
    return span;
  }
  if (owt_is_input(call, operand) || !operand->tensor.resizable) {
    owt_find_span(&operand->tensor, &span);
  }
  if (operand->tensor.resizable) {
    widen(&span, (owt_span){0, (int64_t)operand->tensor.capacity}, 0);
  }
  return span;
}

static void fill_with_bits(unsigned char *bytes, size_t size, owt_random *random) {
  size_t done = 0;
  for (; done + sizeof(uint64_t) <= size; done += sizeof(uint64_t)) {
    const uint64_t bits = owt_bits(random);
    memcpy(bytes + done, &bits, sizeof bits);
  }
  const uint64_t bits = owt_bits(random);
  memcpy(bytes + done, &bits, size - done);
}

static ow_scalar number_in_range(const owt_contents *contents, ow_dtype dtype, owt_random *random) {
  const int64_t high = contents->high > INT64_MIN ? contents->high - 1 : INT64_MIN;
  const int64_t whole = owt_between(random, contents->low, high);
  if (owt_is_integral(dtype)) {
    return ow_int_scalar(whole);
  }
  const double fraction = (double)owt_below(random, 8) / 8;
  return ow_complex_scalar((double)whole + fraction, fraction);
}

static void fill(unsigned char *bytes, size_t size, const owt_operand *operand) {
  const owt_contents *contents = &operand->contents;
  const ow_dtype dtype = operand->tensor.dtype;
  const size_t width = ow_dtype_size(dtype);
  owt_random random = {.state = ~contents->seed};
  if (contents->filling == OWT_FILL_BITS || width == 0) {
    fill_with_bits(bytes, size, &random);
    return;
  }
  for (size_t k = 0; k < size / width; k++) {
    unsigned char *element = bytes + k * width;
    if (contents->filling == OWT_FILL_LITERAL) {
      owt_store(element, dtype, owt_literal_value(contents->literal, k));
    } else if (contents->filling == OWT_FILL_RANGE) {
      owt_store(element, dtype, number_in_range(contents, dtype, &random));
    } else if ((int64_t)owt_below(&random, 100) >= contents->high) {
      memset(element, 0, width);
    } else if (contents->low < 0) {
      *element = (unsigned char)(1U << owt_below(&random, 8));
    } else {
      owt_store(element, dtype, ow_int_scalar(1));
    }
  }
}

static size_t host_of(const owt_call *call, size_t operand) {
  return call->operands[operand].guest ? call->operands[operand].host : operand;
}

static void allocate_block(owt_frame *frame, size_t host) {
  const owt_call *call = frame->call;
  const owt_operand *owner = &call->operands[host];
  owt_span span = {0, 0};
  bool written = false;
  for (size_t k = 0; k < call->operand_count; k++) {
    if (host_of(call, k) == host) {
      widen(&span, owt_claim(call, &call->operands[k]), call->operands[k].shift);
      written |= owt_is_output(call, &call->operands[k]);
    }
  }
  const size_t margin = written ? frame->memory->margin : 0;
  owt_block *block = &frame->blocks[host];
  block->size = owner->misalignment + (size_t)(span.end - span.begin) + 2 * margin;
  block->bytes = frame->memory->allocate(block->size);
  frame->data[host] = block->bytes + owner->misalignment + margin - span.begin;
  // The rest of a lone input's block is about to be filled.
  owt_random random = {.state = owner->contents.seed};
  const bool lone_input = !written && !owner->none;
  fill_with_bits(block->bytes, lone_input ? owner->misalignment : block->size, &random);
}

// Each list gets memory of its exact size. Those of tensors are filled in by owt_bind.
static void stage_argument(owt_frame *frame, size_t parameter) {
  const owt_call *call = frame->call;
  const owt_argument *argument = &call->arguments[parameter];
  ow_value *value = &frame->args[parameter];
  *value = argument->value;
  size_t tensors = 0;
  for (size_t k = 0; k < call->operand_count; k++) {
    tensors += call->operands[k].parameter == parameter;
  }
  void *list = NULL;
  if (value->kind == OW_KIND_INTS) {
    const size_t size = value->as.ints.count * sizeof(int64_t);
    value->as.ints.at = list = size ? memcpy(owt_allocate(size), &argument->items, size) : NULL;
  } else if (value->kind == OW_KIND_FLOATS) {
    const size_t size = value->as.floats.count * sizeof(double);
    value->as.floats.at = list = size ? memcpy(owt_allocate(size), &argument->items, size) : NULL;
  } else if (value->kind == OW_KIND_TENSORS || value->kind == OW_KIND_OUTPUTS) {
    list = tensors ? owt_allocate(tensors * sizeof(void *)) : NULL;
  }
  frame->lists[parameter] = list;
}

void owt_stage(owt_frame *frame, const owt_call *call, const owt_memory *memory) {
  frame->call = call;
  frame->memory = memory;
  frame->image_size = 0;
  for (size_t k = 0; k < call->operand_count; k++) {
    frame->blocks[k] = (owt_block){NULL, 0, frame->image_size};
    if (!call->operands[k].guest) {
      allocate_block(frame, k);
    }
    frame->image_size += frame->blocks[k].size;
  }
  for (size_t k = 0; k < call->operand_count; k++) {
    const owt_operand *operand = &call->operands[k];
    frame->data[k] = (char *)frame->data[host_of(call, k)] + operand->shift;
    if (owt_is_input(call, operand)) {
      const owt_span span = owt_claim(call, operand);
      fill((unsigned char *)frame->data[k] + span.begin, (size_t)(span.end - span.begin), operand);
    }
  }
  for (size_t parameter = 0; parameter < call->op->parameter_count; parameter++) {
    stage_argument(frame, parameter);
  }
  owt_bind(frame, NULL);
}

void owt_unstage(owt_frame *frame) {
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    if (frame->blocks[k].bytes != NULL) {
      frame->memory->release(frame->blocks[k].bytes, frame->blocks[k].size);
    }
  }
  for (size_t parameter = 0; parameter < frame->call->op->parameter_count; parameter++) {
    free(frame->lists[parameter]);
  }
}

ow_tensor owt_staged_tensor(const owt_frame *frame, size_t operand) {
  const owt_operand *described = &frame->call->operands[operand];
  ow_tensor tensor = described->tensor;
  tensor.data = described->no_data ? NULL : frame->data[operand];
  tensor.dim_order.at = tensor.dim_order.count > 0 ? described->dim_order : NULL;
  return tensor;
}

static void bind_argument(owt_frame *frame, size_t parameter, ow_tensor **tensors, size_t count) {
  ow_value *value = &frame->args[parameter];
  void *list = frame->lists[parameter];
  switch (value->kind) {
  case OW_KIND_TENSOR: value->as.tensor = count > 0 ? tensors[0] : NULL; return;
  case OW_KIND_OUTPUT: value->as.output = count > 0 ? tensors[0] : NULL; return;
  case OW_KIND_TENSORS: value->as.tensors = (ow_tensors){list, count}; break;
  case OW_KIND_OUTPUTS: value->as.outputs = (ow_outputs){list, count}; break;
  default: return;
  }
  if (count > 0) {
    memcpy(list, tensors, count * sizeof(void *));
  }
}

void owt_bind(owt_frame *frame, unsigned char *image) {
  const owt_call *call = frame->call;
  for (size_t k = 0; k < call->operand_count; k++) {
    const owt_operand *operand = &call->operands[k];
    frame->tensors[k] = owt_staged_tensor(frame, k);
    frame->passed[k] = &frame->tensors[operand->identical && image == NULL ? operand->host : k];
    if (operand->none) {
      frame->passed[k] = NULL;
    } else if (image != NULL && !owt_is_output(call, operand)) {
      frame->tensors[k].data = image + owt_place(frame, k);
    }
  }
  size_t end = 0;
  for (size_t parameter = 0; parameter < call->op->parameter_count; parameter++) {
    const size_t begin = end;
    while (end < call->operand_count && call->operands[end].parameter == parameter) {
      end++;
    }
    bind_argument(frame, parameter, frame->passed + begin, end - begin);
  }
}

void owt_save(const owt_frame *frame, unsigned char *image) {
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    const owt_block *block = &frame->blocks[k];
    if (block->size > 0) {
      memcpy(image + block->place, block->bytes, block->size);
    }
  }
}

void owt_restore(const owt_frame *frame, const unsigned char *image) {
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    const owt_block *block = &frame->blocks[k];
    if (block->size > 0) {
      memcpy(block->bytes, image + block->place, block->size);
    }
  }
}

size_t owt_place(const owt_frame *frame, size_t operand) {
  const owt_block *block = &frame->blocks[host_of(frame->call, operand)];
  return block->place + (size_t)((unsigned char *)frame->data[operand] - block->bytes);
}
