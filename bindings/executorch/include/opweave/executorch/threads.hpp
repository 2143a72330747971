// Lends ExecuTorch's thread pool to a call. Not public.
#ifndef OPWEAVE_EXECUTORCH_THREADS_HPP
#define OPWEAVE_EXECUTORCH_THREADS_HPP

#include <executorch/runtime/core/exec_aten/exec_aten.h>
#include <executorch/runtime/kernel/thread_parallel_interface.h>
#include <opweave/context.h>

#ifdef ET_USE_THREADPOOL
#include <executorch/extension/threadpool/threadpool_guard.h>
#if __has_include(<executorch/extension/threadpool/threadpool.h>)
#include <executorch/extension/threadpool/threadpool.h>
#endif
#endif

namespace opweave::detail {

// The pool's tasks run under a NoThreadPoolGuard, while the pool holds the lock on its size.
inline size_t usable_threads() {
#ifdef ET_USE_THREADPOOL
  if (executorch::extension::threadpool::NoThreadPoolGuard::is_enabled()) {
    return 1;
  }
// The wheel has get_thread_count() but not the pool's header; older sources have the reverse.
#if __has_include(<executorch/extension/threadpool/threadpool.h>)
  return executorch::extension::threadpool::get_threadpool()->get_thread_count();
#else
  return static_cast<size_t>(executorch::extension::get_thread_count());
#endif
#else
  return 1;
#endif
}

inline void run_on_thread_pool(void * /*pool*/, ow_task *task, void *job, size_t parts) {
  const auto run_parts = [task, job](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; part++) {
      task(job, static_cast<size_t>(part));
    }
  };
  executorch::extension::parallel_for(0, static_cast<int64_t>(parts), 1, run_parts);
}

inline void lend_threads(ow_context &context) {
  context.threads = usable_threads();
  context.parallel_for = context.threads > 1 ? run_on_thread_pool : nullptr;
}

// Asking the pool for its size takes its lock, which small calls are spared.
inline void offer_threads(ow_context &context,
                          executorch::aten::ArrayRef<const executorch::aten::Tensor *> tensors) {
  constexpr int64_t kFewElements = 32768;
  int64_t elements = 0;
  for (const auto *tensor : tensors) {
    elements += tensor != nullptr ? tensor->numel() : 0;
  }
  if (elements > kFewElements) {
    lend_threads(context);
  }
}

} // namespace opweave::detail

#endif
