// Times a piece of work against memcpy.
#ifndef IMAGE_SPEED_H
#define IMAGE_SPEED_H

#include <stdbool.h>
#include <stddef.h>

// The best time of each, in seconds.
typedef struct timing {
  double work;
  double copy;
} timing;

// Lets work(argument) and a memcpy of `bytes` take turns. False if there is no memory for the copy.
bool race_memcpy(void (*work)(void *), void *argument, size_t bytes, timing *best);

#endif
