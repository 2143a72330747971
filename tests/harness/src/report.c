#include "report.h"

#include "element.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

bool owt_say(owt_report *report, const char *format, ...) {
  const size_t room = sizeof report->text - report->length;
  va_list values;
  va_start(values, format);
  const size_t wanted = (size_t)vsnprintf(report->text + report->length, room, format, values);
  va_end(values);
  report->length += wanted < room ? wanted : room - 1;
  return false;
}

void owt_say_ints(owt_report *report, const int64_t *values, size_t count) {
  owt_say(report, "[");
  for (size_t k = 0; k < count; k++) {
    owt_say(report, "%s%" PRId64, k > 0 ? ", " : "", values[k]);
  }
  owt_say(report, "]");
}

void owt_say_scalar(owt_report *report, ow_scalar value) {
  switch (value.dtype) {
  case OW_BOOL: owt_say(report, "%s", value.integer ? "true" : "false"); break;
  case OW_INT64: owt_say(report, "%" PRId64, value.integer); break;
  case OW_UINT64: owt_say(report, "%" PRIu64, (uint64_t)value.integer); break;
  case OW_FLOAT64: owt_say(report, "%.17g", value.real); break;
  case OW_COMPLEX128: owt_say(report, "%.17g%+.17gj", value.real, value.imaginary); break;
  default: owt_say(report, "a scalar of dtype %d", (int)value.dtype);
  }
}

static void say_contents(owt_report *report, const owt_contents *contents) {
  switch (contents->filling) {
  case OWT_FILL_BITS: owt_say(report, ", random bits"); break;
  case OWT_FILL_RANGE:
    owt_say(report, ", values in [%" PRId64 ", %" PRId64 ")", contents->low, contents->high);
    break;
  case OWT_FILL_MASK: owt_say(report, ", %" PRId64 "%% true", contents->high); break;
  case OWT_FILL_LITERAL: owt_say(report, ", an example's values"); break;
  }
}

static void say_shape(owt_report *report, const ow_tensor *tensor) {
  if (tensor->rank < 0 || tensor->rank > OW_MAX_RANK) {
    owt_say(report, " of rank %d", tensor->rank);
    return;
  }
  owt_say_ints(report, tensor->sizes, (size_t)tensor->rank);
  owt_say(report, ", strides ");
  owt_say_ints(report, tensor->strides, (size_t)tensor->rank);
}

static void say_operand(owt_report *report, const owt_call *call, const owt_operand *operand) {
  const ow_tensor *tensor = &operand->tensor;
  if (operand->none) {
    owt_say(report, "NULL");
    return;
  }
  if (ow_dtype_name(tensor->dtype) != NULL) {
    owt_say(report, "%s", ow_dtype_name(tensor->dtype));
  } else {
    owt_say(report, "dtype %d", (int)tensor->dtype);
  }
  if (owt_is_input(call, operand) || !tensor->resizable) {
    say_shape(report, tensor);
  }
  if (tensor->resizable) {
    owt_say(report, ", resizable within %zu bytes", tensor->capacity);
  }
  if (tensor->dim_order.count > 0) {
    owt_say(report, ", dim order ");
    owt_say_ints(report, operand->dim_order, tensor->dim_order.count);
  }
  if (operand->no_data) {
    owt_say(report, ", data NULL");
  } else if (operand->guest) {
    const char *host = call->op->parameters[call->operands[operand->host].parameter].name;
    owt_say(report, ", %" PRId64 " bytes from the data of %s%s", operand->shift, host,
            operand->identical ? ", by the same pointer" : "");
  } else if (operand->misalignment > 0) {
    owt_say(report, ", misaligned by %zu", operand->misalignment);
  }
  if (owt_is_input(call, operand)) {
    say_contents(report, &operand->contents);
  }
}

static void say_operands(owt_report *report, const owt_call *call, size_t parameter) {
  const char *separator = "";
  for (size_t k = 0; k < call->operand_count; k++) {
    if (call->operands[k].parameter == parameter) {
      owt_say(report, "%s", separator);
      say_operand(report, call, &call->operands[k]);
      separator = ";\n      ";
    }
  }
}

static void say_argument(owt_report *report, const owt_call *call, size_t parameter) {
  const owt_argument *argument = &call->arguments[parameter];
  const ow_value *value = &argument->value;
  switch (value->kind) {
  case OW_KIND_NONE: owt_say(report, "None"); break;
  case OW_KIND_BOOL: owt_say_scalar(report, ow_bool_scalar(value->as.boolean)); break;
  case OW_KIND_INT: owt_say_scalar(report, ow_int_scalar(value->as.integer)); break;
  case OW_KIND_FLOAT: owt_say_scalar(report, ow_float_scalar(value->as.real)); break;
  case OW_KIND_SCALAR:
    owt_say_scalar(report, value->as.scalar);
    owt_say(report, "%s", value->as.scalar.dtype == OW_FLOAT64 ? " (a float)" : "");
    break;
  case OW_KIND_MEMORY_FORMAT: owt_say(report, "format %d", (int)value->as.memory_format); break;
  case OW_KIND_DTYPE: owt_say(report, "dtype %d", (int)value->as.dtype); break;
  case OW_KIND_STRING: owt_say(report, "%s", value->as.string ? value->as.string : "NULL"); break;
  case OW_KIND_INTS: owt_say_ints(report, argument->items.ints, value->as.ints.count); break;
  case OW_KIND_FLOATS:
    owt_say(report, "[");
    for (size_t k = 0; k < value->as.floats.count; k++) {
      owt_say(report, "%s%.17g", k > 0 ? ", " : "", argument->items.floats[k]);
    }
    owt_say(report, "]");
    break;
  case OW_KIND_TENSOR:
  case OW_KIND_OUTPUT: say_operands(report, call, parameter); break;
  case OW_KIND_TENSORS:
  case OW_KIND_OUTPUTS:
    owt_say(report, "[");
    say_operands(report, call, parameter);
    owt_say(report, "]");
    break;
  }
}

void owt_say_call(owt_report *report, const owt_call *call) {
  owt_say(report, "\n  %s", call->op->name);
  for (size_t parameter = 0; parameter < call->op->parameter_count; parameter++) {
    owt_say(report, "\n    %s = ", call->op->parameters[parameter].name);
    say_argument(report, call, parameter);
  }
  owt_say(report, "\n");
}
