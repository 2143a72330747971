// Scans of masks. owi_scan_indices is declared in engine.h.
#ifndef OPWEAVE_ENGINE_SCAN_H
#define OPWEAVE_ENGINE_SCAN_H

#include <stddef.h>

// How many of `count` bytes, `stride` apart, are not zero.
size_t owi_count_nonzero(const unsigned char *bytes, ptrdiff_t stride, size_t count);

#endif
