// Reads PPM files, and writes PPM and PGM files.
#ifndef IMAGE_PPM_H
#define IMAGE_PPM_H

#include <opweave/tensor.h>

typedef struct image {
  // Dense, [height, width, channels], from malloc.
  ow_tensor pixels;
  int white; // The value of a sample at full brightness.
} image;

// These return NULL, or the reason why they failed.
const char *read_ppm(const char *path, image *result);
const char *write_pnm(const char *path, const image *picture);

static inline size_t bytes_of(const ow_tensor *tensor) {
  return (size_t)ow_numel(tensor) * ow_dtype_size(tensor->dtype);
}

#endif
