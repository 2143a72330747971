// The checks that a trial makes. Each returns false, with a report, if it finds a fault.
#ifndef OPWEAVE_HARNESS_VERIFY_H
#define OPWEAVE_HARNESS_VERIFY_H

#include "trial.h"

// Copies of all the memory of a frame.
typedef struct owt_images {
  unsigned char *before;   // What the reference loop starts from.
  unsigned char *expected; // What it leaves.
  unsigned char *start;    // What the op starts from.
  unsigned char *actual;   // What that leaves.
} owt_images;

// Whether the reference loop wrote to an operand.
bool owt_was_written(const owt_bench *bench, size_t operand);

// A refusal names the op and a cause, and a success clears the message.
bool owt_verify_message(owt_bench *bench, const owt_outcome *outcome);

// Only a successful call's resizable outputs change, and outputs have their results' shapes.
bool owt_verify_descriptors(owt_bench *bench, const owt_outcome *outcome);

// The reference loop takes outputs that fit, and refuses those that do not.
bool owt_verify_status(owt_bench *bench);

// The reference loop wrote only the elements of its outputs. This also makes `start`, in which
// each element that must be written differs from `before`, so that one left unwritten shows.
bool owt_verify_footprint(owt_bench *bench, const owt_images *images);

// The op did what the reference loop did.
bool owt_verify_result(owt_bench *bench, const owt_images *images);

#endif
