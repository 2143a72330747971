// Moves that are one run on both sides, which need no plan. Several of them, such as the pieces of
// a concatenation, are shared between threads as if they were laid end to end.
#include "common/compiler.h"
#include "engine/job.h"
#include "engine/strided/run.h"

typedef struct runs {
  ow_isa isa;
  const owi_move *moves;
  size_t count;
  ptrdiff_t bytes[OWI_MAX_MOVES];
} runs;

// 0 unless the move is a lone run.
static inline ptrdiff_t run_bytes(const owi_move *move) {
  ptrdiff_t bytes = (ptrdiff_t)owi_width(move->to_dtype);
  for (int d = move->rank; d-- > 0; bytes *= move->axes[d].extent) {
    if (move->axes[d].to != bytes || move->axes[d].from != bytes) {
      return 0;
    }
  }
  return owi_casts(move) ? 0 : bytes;
}

static inline void copy_part(ow_isa isa, const owi_move *move, ptrdiff_t at, ptrdiff_t bytes) {
  owi_choose_copy(isa, (size_t)bytes)(move->to + at, owi_source(move) + at, (size_t)bytes);
}

// The units are cache lines.
static void copy_share(const void *job, ptrdiff_t begin, ptrdiff_t end) {
  const runs *all = job;
  ptrdiff_t start = 0;
  for (size_t m = 0; m < all->count; start += all->bytes[m++]) {
    const ptrdiff_t low = owi_greatest(begin * OWI_LINE - start, 0);
    const ptrdiff_t high = owi_least(end * OWI_LINE - start, all->bytes[m]);
    if (low < high) {
      copy_part(all->isa, &all->moves[m], low, high - low);
    }
  }
}

static bool overwrites_any(const runs *all, const owi_move *move, ptrdiff_t bytes) {
  for (size_t m = 0; m < all->count; m++) {
    const ptrdiff_t distance = owi_distance(all->moves[m].to, move->to);
    if (-bytes < distance && distance < all->bytes[m]) {
      return true;
    }
  }
  return false;
}

static OWI_NOINLINE size_t copy_together(const ow_context *context, const owi_move *moves,
                                         size_t count) {
  runs all = {.isa = context->isa, .moves = moves};
  ptrdiff_t total = 0;
  for (; all.count < count; all.count++) {
    const ptrdiff_t bytes = run_bytes(&moves[all.count]);
    if (bytes == 0 || overwrites_any(&all, &moves[all.count], bytes)) {
      break;
    }
    total += all.bytes[all.count] = bytes;
  }
  const ptrdiff_t lines = owi_divide_up(total, OWI_LINE);
  const size_t parts = owi_count_parts(context, (size_t)total, lines);
  for (size_t m = 0; context->trace != NULL && m < all.count; m++) {
    owi_trace_unplanned(context, "lone run", &moves[m], parts);
  }
  owi_run_parts(context, copy_share, &all, lines, parts);
  return all.count;
}

size_t owi_copy_lone_runs(const ow_context *context, const owi_move *moves, size_t count) {
  for (size_t done = 0; done < count; done++) {
    const ptrdiff_t bytes = run_bytes(&moves[done]);
    if (bytes == 0) {
      return done;
    }
    // The pieces that are left are taken to be about as long.
    const size_t left = (size_t)bytes * (count - done);
    if (context->trace != NULL || owi_count_parts(context, left, PTRDIFF_MAX) > 1) {
      return done + copy_together(context, moves + done, count - done);
    }
    copy_part(context->isa, &moves[done], 0, bytes);
  }
  return count;
}
