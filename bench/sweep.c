// Looks for cliffs: times seeded calls of awkward shapes beside memcpy, and lists the worst tenth.
// Usage: opweave_sweep [OUTPUT_KIB [CASES [SEED [FAMILY]]]]
#include "sweep_cases.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define WIDTHS 5
#define ROUNDS 5
#define SAMPLES 500
#define PAGE 4096

static const ow_dtype dtypes[WIDTHS] = {OW_UINT8, OW_INT16, OW_FLOAT32, OW_INT64, OW_COMPLEX128};

typedef struct result {
  double best[2]; // Seconds, for memcpy and for the call.
  double of_memcpy;
  size_t family;
  size_t width;
  const char *kernel;
  char text[128];
} result;

typedef struct memory {
  char *to;
  char *from;
  size_t bytes; // About the size of an output.
} memory;

static int64_t draw(uint64_t *state, int64_t limit) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (int64_t)(*state >> 33) % limit;
}

static double now(void) {
  struct timespec time;
  (void)timespec_get(&time, TIME_UTC);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static _Noreturn void stop(const char *what, const char *why) {
  (void)fprintf(stderr, "%s: %s\n", what, why);
  exit(EXIT_FAILURE);
}

static char *random_memory(size_t bytes, uint64_t *state) {
  bytes = (bytes / PAGE + 2) * PAGE;
  char *start = aligned_alloc(PAGE, bytes);
  if (start == NULL) {
    stop("opweave_sweep", "out of memory");
  }
  for (size_t at = 0; at < bytes; at += sizeof *state) {
    draw(state, 1);
    memcpy(start + at, state, sizeof *state);
  }
  return start;
}

static void note_kernel(void *listener, const ow_step *step) {
  const char **kernel = listener;
  *kernel = *kernel == NULL || strcmp(*kernel, step->kernel) == 0 ? step->kernel : "several";
}

// Makes the call, compares a sample of its result, and returns the kernel that it took.
static const char *check(ow_context context, sweep_case *c, uint64_t state) {
  static const char zero[16];
  const char *kernel = NULL;
  context.trace = note_kernel;
  context.listener = (void *)&kernel;
  if (c->family->call(&context, c) != OW_OK) {
    stop(c->text, context.message);
  }
  const int64_t width = (int64_t)ow_dtype_size(c->dtype);
  for (int sample = 0; sample < SAMPLES; sample++) {
    const int64_t index = draw(&state, ow_numel(&c->output));
    const int64_t source = c->family->source(c, index);
    if (memcmp(c->to + index * width, source < 0 ? zero : c->from + source * width,
               (size_t)width) != 0) {
      stop(c->text, "wrong result");
    }
  }
  return kernel;
}

// Each contender takes a turn of `repeats` calls, and its best time so far counts.
static void race(result *one, ow_context *context, sweep_case *c, const memory *room, int repeats) {
  void *(*volatile copy)(void *, const void *, size_t) = memcpy;
  const size_t bytes = (size_t)ow_numel(&c->output) * ow_dtype_size(c->dtype);
  for (int run = 0; run < 2 * repeats; run++) {
    const int contender = run / repeats;
    const double start = now();
    if (contender == 0) {
      copy(room->to, room->from, bytes);
    } else {
      c->family->call(context, c);
    }
    const double seconds = now() - start;
    one->best[contender] = one->best[contender] > 0 ? fmin(one->best[contender], seconds) : seconds;
  }
  one->of_memcpy = one->best[0] / one->best[1];
}

// Draws the case for the family and width that `one` names.
static void draw_case(sweep_case *c, result *one, const memory *room, uint64_t *state) {
  const int64_t width = (int64_t)ow_dtype_size(dtypes[one->width]);
  const bool misaligned = draw(state, 2);
  c->family = &sweep_families[one->family];
  c->dtype = dtypes[one->width];
  c->extent = 1 + draw(state, SWEEP_MAX_EXTENT);
  c->power_of_two = draw(state, 2);
  c->choice = draw(state, INT32_MAX);
  c->elements = (int64_t)room->bytes / width;
  c->to = room->to + (misaligned ? draw(state, 64) / width * width : 0);
  c->from = room->from + (misaligned ? draw(state, 64) / width * width : 0);
  c->family->prepare(c);
  (void)snprintf(one->text, sizeof one->text, "%s %s %s%s", c->family->name,
                 ow_dtype_name(c->dtype), c->text, misaligned ? ", misaligned" : "");
}

// A family or width that is out of range stands for all.
static double geometric_mean(const result *results, size_t count, size_t family, size_t width) {
  double sum = 0;
  int found = 0;
  for (const result *one = results; one < results + count; one++) {
    if ((family == SWEEP_FAMILIES || one->family == family) &&
        (width == WIDTHS || one->width == width)) {
      sum += log(one->of_memcpy);
      found++;
    }
  }
  return found > 0 ? exp(sum / found) : NAN;
}

static int slowest_first(const void *a, const void *b) {
  const double difference = ((const result *)a)->of_memcpy - ((const result *)b)->of_memcpy;
  return (difference > 0) - (difference < 0);
}

static void report(result *results, size_t count) {
  qsort(results, count, sizeof *results, slowest_first);
  printf("The worst tenth:\n");
  for (const result *one = results; one < results + (count + 9) / 10; one++) {
    printf("  %.2f  %-70s %s\n", one->of_memcpy, one->text, one->kernel);
  }
  printf("\nOf memcpy, by element bytes:\n%-12s%6d%6d%6d%6d%6d   all\n", "", 1, 2, 4, 8, 16);
  for (size_t family = 0; family <= SWEEP_FAMILIES; family++) {
    printf("%-12s", family < SWEEP_FAMILIES ? sweep_families[family].name : "all");
    for (size_t width = 0; width <= WIDTHS; width++) {
      printf("%6.2f", geometric_mean(results, count, family, width));
    }
    printf("\n");
  }
}

static size_t number_argument(int argc, char **argv, int position, size_t fallback) {
  if (position >= argc) {
    return fallback;
  }
  char *end = NULL;
  const long number = strtol(argv[position], &end, 10);
  if (*end != '\0' || number < 1 || number > 1L << 20) {
    stop(argv[position], "usage: opweave_sweep [OUTPUT_KIB [CASES [SEED [FAMILY]]]]");
  }
  return (size_t)number;
}

static size_t family_argument(const char *name) {
  for (size_t family = 0; family < SWEEP_FAMILIES; family++) {
    if (strcmp(name, sweep_families[family].name) == 0) {
      return family;
    }
  }
  stop(name, "the families are transpose, reversal, interleave, slice, window and pad");
}

int main(int argc, char **argv) {
  const size_t bytes = 1024 * number_argument(argc, argv, 1, 1024);
  const size_t count = number_argument(argc, argv, 2, 900);
  const uint64_t seed = number_argument(argc, argv, 3, 1);
  uint64_t noise = 1;
  const size_t spare = (size_t)4 << 20; // Some families make at least one large plane.
  char *to = random_memory(2 * bytes + spare, &noise);
  char *from = random_memory(SWEEP_INPUT_FACTOR * bytes + spare, &noise);
  const memory room = {to, from + PAGE / 2, bytes};
  result *results = calloc(count, sizeof *results);
  ow_context context = ow_default_context();
  static sweep_case c;
  // A case's turns are spread over the whole run, as noise comes in spells.
  for (int round = 0; round < ROUNDS; round++) {
    uint64_t state = seed;
    for (size_t n = 0; n < count; n++) {
      result *one = &results[n];
      one->family = argc > 4 ? family_argument(argv[4]) : n % SWEEP_FAMILIES;
      one->width = n / SWEEP_FAMILIES % WIDTHS;
      draw_case(&c, one, &room, &state);
      if (round == 0) {
        one->kernel = check(context, &c, state);
      }
      race(one, &context, &c, &room, bytes > 4 * spare ? 1 : 3);
    }
  }
  printf("%zu cases of about %zu KiB, on %s\n\n", count, bytes / 1024, ow_isa_name(context.isa));
  report(results, count);
  free(results);
  free(from);
  free(to);
  return EXIT_SUCCESS;
}
