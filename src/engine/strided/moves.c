// The strided engine's entry: orders each move, groups neighbours, and splits the work between
// threads. A thread plans its own share, so no kernel needs to know of them.
#include "common/built.h"
#include "common/compiler.h"
#include "engine/job.h"
#include "engine/strided/run.h"
#include "engine/strided/tables.h"

// An output this large would only push its source, and then itself, out of the last-level cache.
#define STREAM_FROM_BYTES ((size_t)16 << 20)
#define STREAM_FROM_ROWS 2048

// A build with a single dtype to compute in has nothing to cast.
#define CASTABLE ((ow_dtype_set)OW_BUILT_DTYPES & OWI_ARITHMETIC_DTYPES)
#define HAS_CASTS ((CASTABLE & (CASTABLE - 1)) != 0)

static OWI_NOINLINE void run_copy(const owi_pass *pass, owi_move *move) {
  owi_plan plan;
  plan.nest = owi_nest_of(move, 0);
#if OWI_VECTORS
  owi_tables tables;
  owi_choose_kernel(&plan, pass, &tables);
#else
  owi_choose_kernel(&plan, pass, NULL);
#endif
  if (owi_announce(pass, &plan)) {
    owi_run_plan(&plan, move->to, owi_source(move));
  }
}

static void run_unstaged(const owi_pass *pass, const owi_group *group) {
#if OW_SIMD
  if (group->count > 1) {
    owi_run_group(pass, group);
    return;
  }
#endif
  run_copy(pass, group->moves);
}

#if OWI_VECTORS
// A transposition of long rows writes lines far apart, which the processor does not prefetch.
// Streaming spares them from being read at all. That works if all output rows are aligned alike.
static bool streams_through_buffer(owi_move *move) {
  owi_nest nest = owi_nest_of(move, 0);
  owi_fold_run(&nest);
  return owi_fit_tiles(&nest).shorter_row >= STREAM_FROM_ROWS &&
         nest.axes[owi_densest_source_axis(&nest)].to % OWI_LINE == 0;
}
#endif

static void run_here(const owi_pass *pass, const owi_group *group) {
  owi_move *move = group->moves;
  if (HAS_CASTS && (!OW_SIMD || group->count == 1) && owi_casts(move)) {
    owi_run_cast(pass, move);
#if OWI_VECTORS
  } else if (pass->streams && group->count == 1 && streams_through_buffer(move)) {
    owi_run_staged(pass, move, NULL);
#endif
  } else {
    run_unstaged(pass, group);
  }
#if OWI_VECTORS
  if (pass->streams) {
    OWI_STRIDED(rows).fence();
  }
#endif
}

typedef struct shared_job {
  owi_pass pass;
  const owi_group *group;
  int axis; // The one that is split.
} shared_job;

static void run_share_of(const shared_job *job, owi_move *copies, ptrdiff_t begin, ptrdiff_t end) {
  owi_group share = *job->group;
  for (size_t m = 0; m < share.count; m++) {
    owi_move *move = &copies[m];
    *move = share.moves[m];
    owi_axis *axis = &move->axes[job->axis];
    axis->extent = end - begin;
    move->to += begin * axis->to;
    if (move->from != NULL) {
      move->from += begin * axis->from;
    }
  }
  share.moves = copies;
  if (share.count == 1) {
    owi_order_axes(copies); // The share may be a single step.
  }
  run_here(&job->pass, &share);
}

// Two tasks, since a single move may need the stack that the copies of a group would take.
static OWI_NOINLINE void run_move_share(const void *job, ptrdiff_t begin, ptrdiff_t end) {
  owi_move copy;
  run_share_of(job, &copy, begin, end);
}

static OWI_NOINLINE void run_group_share(const void *job, ptrdiff_t begin, ptrdiff_t end) {
  owi_move copies[OWI_MAX_MOVES];
  run_share_of(job, copies, begin, end);
}

// The outermost axis that divides nearly evenly and leaves each thread long rows, or the longest.
static int axis_to_split(const owi_group *group, size_t threads) {
  const owi_move *move = group->moves;
  const int rank = group->count > 1 ? group->depth : move->rank;
  int longest = 0;
  for (int d = 0; d < rank; d++) {
    const size_t extent = (size_t)move->axes[d].extent;
    const size_t source = extent / threads * (size_t)owi_abs(move->axes[d].from);
    if ((extent % threads == 0 || extent >= 8 * threads) &&
        (move->axes[d].from == 0 || source >= 4 * OWI_LINE)) {
      return d;
    }
    longest = move->axes[d].extent > move->axes[longest].extent ? d : longest;
  }
  return longest;
}

// Returns false if the job is not worth splitting.
static OWI_NOINLINE bool run_on_threads(const ow_context *context, const owi_pass *pass,
                                        const owi_group *group, size_t bytes) {
  shared_job job = {*pass, group, axis_to_split(group, context->threads)};
  const ptrdiff_t extent = group->moves->axes[job.axis].extent;
  const size_t parts = owi_count_parts(context, bytes, extent);
  if (parts == 1) {
    return false;
  }
  owi_range_task *task = OW_SIMD && group->count > 1 ? run_group_share : run_move_share;
  if (pass->traced != NULL) {
    job.pass.parts = parts;
    task(&job, 0, extent);
    job.pass.parts = 1;
    job.pass.traced = NULL;
  }
  owi_run_parts(context, task, &job, extent, parts);
  return true;
}

static owi_group next_group(owi_move *moves, size_t count) {
#if OW_SIMD
  if (count > 1) {
    return owi_find_group(moves, count);
  }
#endif
  (void)count;
  moves->rank = owi_merge_axes(moves->axes, moves->rank);
  return (owi_group){.moves = moves, .count = 1};
}

OWI_ASIDE void run_batch(const ow_context *context, owi_move *moves, size_t count) {
  owi_pass pass = {
      .traced = context->trace != NULL ? context : NULL, .parts = 1, .isa = context->isa};
  owi_move *const end = moves + count;
  for (owi_move *move = moves; move < end; move++) {
    owi_order_axes(move);
  }
  while (moves < end) {
    const owi_group group = next_group(moves, (size_t)(end - moves));
    size_t bytes = 0;
    size_t work = 0; // In bytes copied. A fill reads nothing, so it counts half.
    for (size_t m = 0; m < group.count; m++, moves++) {
      const size_t own =
          (size_t)owi_count_points(moves->axes, moves->rank) * owi_width(moves->to_dtype);
      bytes += own;
      work += moves->from != NULL ? own : own / 2;
    }
    pass.streams = owi_has_vectors(&pass) && bytes >= STREAM_FROM_BYTES;
    if (owi_count_parts(context, work, PTRDIFF_MAX) == 1 ||
        !run_on_threads(context, &pass, &group, work)) {
      run_here(&pass, &group);
    }
  }
}

static OWI_NOINLINE void run_sizeable(const ow_context *context, owi_move *moves, size_t count) {
  const size_t copied = owi_copy_lone_runs(context, moves, count);
  if (copied < count) {
    run_batch(context, moves + copied, count - copied);
  }
}

void owi_run_moves(const ow_context *context, owi_move *moves, size_t count) {
  if (OWI_LEAN) {
    run_batch(context, moves, count);
  } else if (count != 1 || !owi_move_tiny(moves)) {
    run_sizeable(context, moves, count);
  } else if (context->trace != NULL) {
    owi_trace_unplanned(context, "tiny", moves, 1);
  }
}

void owi_run_nested(ow_isa isa, owi_move *moves, size_t count) {
  if (!OWI_LEAN && count == 1 && owi_move_tiny(moves)) {
    return;
  }
  const owi_pass pass = {.parts = 1, .isa = isa, .is_nested = true};
  for (size_t m = 0; m < count; m++) {
    owi_order_axes(&moves[m]);
  }
  for (size_t done = 0; done < count;) {
    const owi_group group = next_group(moves + done, count - done);
    run_unstaged(&pass, &group);
    done += group.count;
  }
}
