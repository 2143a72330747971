#include "rounding.h"

#include "element.h"
#include <float.h>
#include <stdlib.h>
#include <string.h>

#define MOST_RUNS 64 // Two moves can cancel in every other run, for each of many elements.
#define UNITS 3

// The first two runs move every result one way. Later ones come in pairs that move them at random,
// each the opposite way from its twin.
static _Thread_local struct {
  int run; // From 1, or 0 for none.
  owt_random random;
  bool was_needed;
} blur;

double owt_blur(ow_dtype working, double exact, double magnitude) {
  if (blur.run == 0) {
    return exact;
  }
  blur.was_needed = true;
  if (isnan(magnitude)) { // It overflows in some order, and may then meet a zero or not.
    return isnan(exact) ? 0 : NAN;
  }
  if (isinf(magnitude) || magnitude == 0) {
    return exact;
  }
  const bool is_double = working == OW_FLOAT64;
  const double unit = fabs(magnitude) * (is_double ? DBL_EPSILON : FLT_EPSILON) +
                      (is_double ? DBL_TRUE_MIN : FLT_TRUE_MIN);
  const bool flips = blur.run > 2 && owt_chance(&blur.random, 50);
  return exact + ((blur.run % 2 == 1) != flips ? UNITS : -UNITS) * unit;
}

// An element that is not the one expected, and the range of what the reference loop has given for
// it.
typedef struct doubt {
  size_t at;
  ow_dtype dtype;
  double low;
  double high;
} doubt;

static double value_at(const unsigned char *image, const doubt *element) {
  const ow_scalar value = owt_load(image + element->at, element->dtype);
  return owt_is_integral(value.dtype) ? (double)value.integer : value.real;
}

static size_t find_doubts(const owt_bench *bench, const owt_images *images, doubt *doubts) {
  const owt_frame *frame = &bench->frame;
  size_t count = 0;
  for (size_t k = 0; k < frame->call->operand_count; k++) {
    const ow_tensor *tensor = frame->passed[k];
    owt_cursor cursor = {.offset = 0};
    for (int64_t left = owt_was_written(bench, k) ? owt_numel(tensor) : 0; left > 0; left--) {
      const size_t at = owt_place(frame, k) + (size_t)cursor.offset * ow_dtype_size(tensor->dtype);
      if (!owt_same_but_for_nans(images->actual + at, images->expected + at, tensor->dtype)) {
        doubt *element = &doubts[count++];
        *element = (doubt){.at = at, .dtype = tensor->dtype};
        element->low = element->high = value_at(images->expected, element);
      }
      owt_advance(&cursor, tensor);
    }
  }
  return count;
}

// Where the runs give both NaN and a number, or an infinity and another, anything will do.
static bool is_settled_by(doubt *element, double blurred, double actual) {
  if (isnan(blurred) || isnan(element->low)) {
    return isnan(blurred) != isnan(element->low);
  }
  element->low = blurred < element->low ? blurred : element->low;
  element->high = blurred > element->high ? blurred : element->high;
  const double width = element->low == element->high ? 0 : element->high - element->low;
  return isinf(width) || (actual >= element->low - width && actual <= element->high + width);
}

static void run_blurred(owt_bench *bench, const owt_images *images, int run, unsigned char *image) {
  owt_frame *frame = &bench->frame;
  ow_context context = bench->context;
  owt_restore(frame, images->before);
  owt_bind(frame, NULL);
  blur.run = run;
  blur.random = (owt_random){.state = (uint64_t)(run + 1) / 2};
  blur.was_needed = false;
  frame->call->subject->reference(&context, frame->args, frame->call->op->parameter_count);
  blur.run = 0;
  owt_save(frame, image);
}

void owt_allow_for_rounding(owt_bench *bench, const owt_images *images) {
  const owt_frame *frame = &bench->frame;
  owt_save(frame, images->actual);
  if (bench->fast.status != OW_OK ||
      memcmp(images->actual, images->expected, frame->image_size) == 0) {
    return;
  }
  doubt *doubts = owt_allocate(frame->image_size * sizeof *doubts);
  unsigned char *blurred = owt_allocate(frame->image_size);
  size_t count = find_doubts(bench, images, doubts);
  for (int run = 1; count > 0 && run <= MOST_RUNS; run++) {
    run_blurred(bench, images, run, blurred);
    if (!blur.was_needed) {
      break;
    }
    for (size_t k = count; k-- > 0;) {
      doubt *element = &doubts[k];
      if (is_settled_by(element, value_at(blurred, element), value_at(images->actual, element))) {
        const size_t at = element->at;
        memcpy(images->actual + at, images->expected + at, ow_dtype_size(element->dtype));
        *element = doubts[--count];
      }
    }
  }
  owt_restore(frame, images->actual);
  free(blurred);
  free(doubts);
}
