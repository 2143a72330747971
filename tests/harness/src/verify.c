#include "verify.h"

#include "element.h"
#include <inttypes.h>
#include <string.h>

static const char *name_of(const owt_call *call, size_t operand) {
  return call->op->parameters[call->operands[operand].parameter].name;
}

bool owt_verify_message(owt_bench *bench, const owt_outcome *outcome) {
  const char *message = outcome->context.message;
  const char *name = bench->frame.call->op->short_name;
  const size_t length = strlen(name);
  if (memchr(message, '\0', OW_MESSAGE_SIZE) == NULL) {
    return owt_say(&bench->report, "the message has no end");
  }
  if (outcome->status == OW_OK) {
    return *message == '\0' || owt_say(&bench->report, "a success left the message '%s'", message);
  }
  return (strncmp(message, name, length) == 0 && strncmp(message + length, ": ", 2) == 0 &&
          message[length + 2] != '\0') ||
         owt_say(&bench->report, "status %d came with the message '%s'", outcome->status, message);
}

static bool same_memory(const ow_tensor *a, const ow_tensor *b) {
  return a->data == b->data && a->dtype == b->dtype && a->resizable == b->resizable &&
         a->capacity == b->capacity && a->dim_order.at == b->dim_order.at &&
         a->dim_order.count == b->dim_order.count;
}

static bool same_layout(const ow_tensor *a, const ow_tensor *b) {
  return a->rank == b->rank && memcmp(a->sizes, b->sizes, sizeof a->sizes) == 0 &&
         memcmp(a->strides, b->strides, sizeof a->strides) == 0;
}

static bool has_shape(const ow_tensor *output, const ow_tensor *result, bool broadcast) {
  const int added = output->rank - result->rank;
  bool fits = broadcast ? added >= 0 : added == 0;
  for (int d = 0; fits && d < result->rank; d++) {
    fits = output->sizes[added + d] == result->sizes[d] || (broadcast && result->sizes[d] == 1);
  }
  return fits;
}

// Whether a resized output is dense, in the order that it asks for or else in the result's.
static bool is_laid_out(const ow_tensor *output, const ow_tensor *result) {
  const ow_ints order = output->dim_order;
  const int64_t numel = owt_numel(output);
  if (numel <= 0) {
    return numel == 0;
  }
  bool dense = order.count == 0 || order.count == (size_t)output->rank;
  int64_t stride = 1;
  for (int k = output->rank - 1; dense && k >= 0; k--) {
    const int64_t d = order.count > 0 ? order.at[k] : k;
    dense = d >= 0 && d < output->rank &&
            (output->sizes[d] == 1 ||
             output->strides[d] == (order.count > 0 ? stride : result->strides[d]));
    stride *= dense ? output->sizes[d] : 1;
  }
  return dense && (uint64_t)numel <= output->capacity / ow_dtype_size(output->dtype);
}

static bool verify_output(owt_bench *bench, const ow_tensor *output, const ow_tensor *result) {
  const owt_call *call = bench->frame.call;
  const bool resized = output->resizable && !call->op->in_place;
  if (has_shape(output, result, call->subject->broadcasts && !resized) &&
      (!resized || is_laid_out(output, result))) {
    return true;
  }
  owt_say(&bench->report, "the shape function gives ");
  owt_say_ints(&bench->report, result->sizes, (size_t)result->rank);
  owt_say(&bench->report, ", but the call left an output of ");
  owt_say_ints(&bench->report, output->sizes, (size_t)output->rank);
  owt_say(&bench->report, " with strides ");
  owt_say_ints(&bench->report, output->strides, (size_t)output->rank);
  return false;
}

bool owt_verify_descriptors(owt_bench *bench, const owt_outcome *outcome) {
  const owt_frame *frame = &bench->frame;
  const owt_call *call = frame->call;
  const bool succeeded = outcome->status == OW_OK;
  if (succeeded && bench->shape.status != OW_OK) {
    return owt_say(&bench->report, "the call succeeded, but its shape function says '%s'",
                   bench->shape.context.message);
  }
  const ow_tensor *resized = NULL;
  size_t outputs = 0;
  for (size_t k = 0; succeeded && k < call->operand_count; k++) {
    if (owt_is_output(call, &call->operands[k])) {
      if (outputs < bench->result_count &&
          !verify_output(bench, frame->passed[k], &bench->results[outputs])) {
        return false;
      }
      resized = call->operands[k].identical ? frame->passed[k] : resized;
      outputs++;
    }
  }
  if (succeeded && outputs != bench->result_count) {
    return owt_say(&bench->report, "the call took %zu outputs, but the shape function gives %zu",
                   outputs, bench->result_count);
  }
  for (size_t k = 0; k < call->operand_count; k++) {
    const ow_tensor before = owt_staged_tensor(frame, k);
    const ow_tensor *after = &frame->tensors[k];
    const bool may_resize = succeeded && before.resizable && !call->op->in_place &&
                            (owt_is_output(call, &call->operands[k]) || after == resized);
    if (!same_memory(&before, after) || !(may_resize || same_layout(&before, after))) {
      return owt_say(&bench->report, "the descriptor of %s was changed", name_of(call, k));
    }
  }
  return true;
}

bool owt_verify_status(owt_bench *bench) {
  const ow_status status = bench->reference.status;
  const owt_fit fit = bench->frame.call->fit;
  if (fit == OWT_FIT_BAD && status == OW_OK) {
    return owt_say(&bench->report, "an output that does not fit was accepted");
  }
  if (fit == OWT_FIT_GOOD && (status == OW_ERROR_OUTPUT || status == OW_ERROR_CAPACITY)) {
    return owt_say(&bench->report, "an output that fits was refused: %s",
                   bench->reference.context.message);
  }
  return true;
}

static bool say_stray_write(owt_bench *bench, size_t place) {
  const owt_frame *frame = &bench->frame;
  size_t k = 0;
  while (place >= frame->blocks[k].place + frame->blocks[k].size) {
    k++;
  }
  return owt_say(&bench->report, "stray write at byte %" PRId64 " from the data of %s%s",
                 (int64_t)place - (int64_t)owt_place(frame, k), name_of(frame->call, k),
                 bench->reference.status == OW_OK ? "" : ", in a call that failed");
}

// Whether the call leaves nothing of what an output held.
static bool is_overwritten(const owt_call *call, size_t operand) {
  return !call->op->in_place && !call->operands[operand].guest;
}

bool owt_was_written(const owt_bench *bench, size_t operand) {
  const owt_call *call = bench->frame.call;
  return bench->reference.status == OW_OK && call->subject->writes &&
         owt_is_output(call, &call->operands[operand]);
}

static void invert_elements(const owt_frame *frame, size_t operand, const unsigned char *from,
                            unsigned char *to) {
  const ow_tensor *tensor = frame->passed[operand];
  const int64_t width = (int64_t)ow_dtype_size(tensor->dtype);
  const int64_t origin = (int64_t)owt_place(frame, operand);
  owt_cursor cursor = {.offset = 0};
  for (int64_t left = owt_numel(tensor); left > 0; left--, owt_advance(&cursor, tensor)) {
    const int64_t begin = origin + cursor.offset * width;
    for (int64_t place = begin; place < begin + width; place++) {
      to[place] = (unsigned char)~from[place];
    }
  }
}

bool owt_verify_footprint(owt_bench *bench, const owt_images *images) {
  const owt_frame *frame = &bench->frame;
  const unsigned char *before = images->before;
  bool updates = false;
  memcpy(images->start, before, frame->image_size);
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    if (owt_was_written(bench, k)) {
      invert_elements(frame, k, before, images->start);
      updates |= !is_overwritten(frame->call, k);
    }
  }
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    const size_t begin = frame->blocks[k].place;
    const size_t size = frame->blocks[k].size;
    if (memcmp(before + begin, images->expected + begin, size) == 0) {
      continue;
    }
    for (size_t place = begin; place < begin + size; place++) {
      if (images->start[place] == before[place] && images->expected[place] != before[place]) {
        return say_stray_write(bench, place);
      }
    }
  }
  if (updates) {
    memcpy(images->start, before, frame->image_size);
  }
  return true;
}

// A cast or a sum may give any NaN, but a copy keeps every bit.
static bool may_change_nans(const owt_call *call, ow_dtype dtype) {
  bool computes = call->subject->adds || call->subject->computes;
  for (size_t k = 0; k < call->operand_count; k++) {
    const ow_dtype other = call->operands[k].tensor.dtype;
    computes |= owt_is_input(call, &call->operands[k]) && other != dtype && !owt_is_integral(other);
  }
  return computes;
}

static void say_element(owt_report *report, const unsigned char *element, ow_dtype dtype) {
  owt_say_scalar(report, owt_load(element, dtype));
  owt_say(report, " (0x");
  for (size_t k = ow_dtype_size(dtype); k > 0; k--) {
    owt_say(report, "%02x", element[k - 1]);
  }
  owt_say(report, ")");
}

static bool say_difference(owt_report *report, const owt_images *images, size_t at,
                           ow_dtype dtype) {
  const size_t width = ow_dtype_size(dtype);
  if (memcmp(images->actual + at, images->start + at, width) == 0) {
    const bool skipped = memcmp(images->expected + at, images->before + at, width) == 0;
    return owt_say(report, " is left unwritten by the %s", skipped ? "formula" : "op");
  }
  owt_say(report, " is ");
  say_element(report, images->actual + at, dtype);
  owt_say(report, ", but the reference loop gives ");
  say_element(report, images->expected + at, dtype);
  return false;
}

// Where outputs of a list overlap each other, their values are not defined.
static bool outputs_collide(const owt_call *call) {
  for (size_t k = 0; k < call->operand_count; k++) {
    const owt_operand *operand = &call->operands[k];
    if (operand->guest && call->operands[operand->host].parameter == operand->parameter) {
      return true;
    }
  }
  return false;
}

// Takes the differences that are allowed out of `actual`.
static bool verify_elements(owt_bench *bench, const owt_images *images, size_t operand) {
  const owt_frame *frame = &bench->frame;
  const ow_tensor *tensor = frame->passed[operand];
  const size_t width = ow_dtype_size(tensor->dtype);
  const bool any_nan = may_change_nans(frame->call, tensor->dtype);
  const bool any_value = outputs_collide(frame->call);
  const size_t origin = owt_place(frame, operand);
  owt_cursor cursor = {.offset = 0};
  for (int64_t left = owt_numel(tensor); left > 0; left--, owt_advance(&cursor, tensor)) {
    const size_t at = origin + (size_t)cursor.offset * width;
    unsigned char *actual = images->actual + at;
    const unsigned char *expected = images->expected + at;
    if (memcmp(actual, expected, width) == 0) {
      continue;
    }
    if (!any_value && !(any_nan && owt_same_but_for_nans(actual, expected, tensor->dtype))) {
      owt_say(&bench->report, "%s", name_of(frame->call, operand));
      owt_say_ints(&bench->report, cursor.coordinate, (size_t)tensor->rank);
      return say_difference(&bench->report, images, at, tensor->dtype);
    }
    memcpy(actual, expected, width);
  }
  return true;
}

bool owt_verify_result(owt_bench *bench, const owt_images *images) {
  const owt_frame *frame = &bench->frame;
  if ((bench->fast.status == OW_OK) != (bench->reference.status == OW_OK)) {
    return owt_say(&bench->report, "only the %s refuses the call: %s%s",
                   bench->fast.status == OW_OK ? "reference loop" : "op",
                   bench->fast.context.message, bench->reference.context.message);
  }
  owt_save(frame, images->actual);
  if (memcmp(images->actual, images->expected, frame->image_size) == 0) {
    return true;
  }
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    if (owt_was_written(bench, k) && !verify_elements(bench, images, k)) {
      return false;
    }
  }
  for (size_t place = 0; place < frame->image_size; place++) {
    if (images->actual[place] != images->expected[place]) {
      return say_stray_write(bench, place);
    }
  }
  return true;
}
