#include "ppm.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 1 << 20, MAX_WHITE = 65535 };

// The next character. A comment counts as the line break that ends it.
static int next_character(FILE *file) {
  int c = getc(file);
  if (c == '#') {
    do {
      c = getc(file);
    } while (c != '\n' && c != '\r' && c != EOF);
  }
  return c;
}

// Reads a number and the one space after it. Gives -1 unless it is at most `limit`.
static int read_number(FILE *file, int limit) {
  int c = next_character(file);
  while (isspace(c)) {
    c = next_character(file);
  }
  if (!isdigit(c)) {
    return -1;
  }
  int number = 0;
  for (; isdigit(c) && number <= limit; c = next_character(file)) {
    number = number * 10 + (c - '0');
  }
  return number <= limit && (isspace(c) || c == EOF) ? number : -1;
}

static const char *read_plain_samples(FILE *file, const image *picture) {
  uint8_t *to = picture->pixels.data;
  for (int64_t left = ow_numel(&picture->pixels); left > 0; left--) {
    const int sample = read_number(file, picture->white);
    if (sample < 0) {
      return "a sample is missing, or is not a number up to the maximum value";
    }
    if (picture->pixels.dtype == OW_UINT16) {
      *to++ = (uint8_t)(sample >> 8);
    }
    *to++ = (uint8_t)sample;
  }
  return NULL;
}

static const char *read_raw_samples(FILE *file, const image *picture) {
  const size_t bytes = bytes_of(&picture->pixels);
  return fread(picture->pixels.data, 1, bytes, file) == bytes ? NULL
                                                              : "it ends before its last pixel";
}

// A file has the high byte of a sample first.
static void take_wide_samples(const ow_tensor *pixels) {
  uint8_t *at = pixels->data;
  for (const uint8_t *end = at + bytes_of(pixels); at < end; at += 2) {
    memcpy(at, &(uint16_t){(uint16_t)(at[0] << 8 | at[1])}, 2);
  }
}

static bool write_samples(FILE *file, const ow_tensor *pixels) {
  const size_t count = (size_t)ow_numel(pixels);
  if (pixels->dtype == OW_UINT8) {
    return fwrite(pixels->data, 1, count, file) == count;
  }
  const uint16_t *samples = pixels->data;
  bool written = true;
  for (size_t k = 0; k < count && written; k++) {
    written = putc(samples[k] >> 8, file) != EOF && putc(samples[k] & UINT8_MAX, file) != EOF;
  }
  return written;
}

static const char *read_image(FILE *file, image *result) {
  char magic[3] = "";
  if (fread(magic, 1, 2, file) != 2 && ferror(file)) {
    return strerror(errno);
  }
  const bool plain = strcmp(magic, "P3") == 0;
  if (!plain && strcmp(magic, "P6") != 0) {
    return "not a PPM image, which starts with P6 or P3 (`convert photo.jpg photo.ppm` makes one)";
  }
  const int width = read_number(file, MAX_SIDE);
  const int height = read_number(file, MAX_SIDE);
  if (width < 1 || height < 1) {
    return "its width and height must be numbers from 1 to 1048576";
  }
  result->white = read_number(file, MAX_WHITE);
  if (result->white < 1) {
    return "its maximum value must be a number from 1 to 65535";
  }

  const ow_dtype dtype = result->white > UINT8_MAX ? OW_UINT16 : OW_UINT8;
  void *data = calloc((size_t)height, (size_t)width * 3 * ow_dtype_size(dtype));
  if (!data) {
    return "it is too large for this machine's memory";
  }
  result->pixels = ow_dense_tensor(data, dtype, OW_INTS(height, width, 3));
  const char *problem = plain ? read_plain_samples(file, result) : read_raw_samples(file, result);
  if (problem) {
    free(data);
  } else if (dtype == OW_UINT16) {
    take_wide_samples(&result->pixels);
  }
  return problem;
}

const char *read_ppm(const char *path, image *result) {
  FILE *file = fopen(path, "rb");
  if (!file) {
    return strerror(errno);
  }
  const char *problem = read_image(file, result);
  fclose(file);
  return problem;
}

const char *write_pnm(const char *path, const image *picture) {
  FILE *file = fopen(path, "wb");
  if (!file) {
    return strerror(errno);
  }
  const int64_t *sizes = picture->pixels.sizes;
  fprintf(file, "%s\n%" PRId64 " %" PRId64 "\n%d\n", sizes[2] == 1 ? "P5" : "P6", sizes[1],
          sizes[0], picture->white);
  const bool written = write_samples(file, &picture->pixels);
  return fclose(file) == 0 && written ? NULL : strerror(errno);
}
