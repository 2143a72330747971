// Lends ExecuTorch's thread pool to a call. Not public.
#ifndef OPWEAVE_EXECUTORCH_THREADS_HPP
#define OPWEAVE_EXECUTORCH_THREADS_HPP

#include <executorch/runtime/core/exec_aten/exec_aten.h>
#include <executorch/runtime/kernel/thread_parallel_interface.h>
#include <opweave/context.h>

// The wheel has get_thread_count() but not the pool's header; older sources have the reverse.
#if defined(ET_USE_THREADPOOL) && __has_include(<executorch/extension/threadpool/threadpool.h>)
#include <executorch/extension/threadpool/threadpool.h>
#define OWI_POOL_SIZE executorch::extension::threadpool::get_threadpool()->get_thread_count()
#elif defined(ET_USE_THREADPOOL)
#define OWI_POOL_SIZE executorch::extension::get_thread_count()
#else
#define OWI_POOL_SIZE 1
#endif

namespace opweave::detail {

inline void run_on_thread_pool(void * /*pool*/, ow_task *task, void *job, size_t parts) {
  const auto run_parts = [task, job](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; part++) {
      task(job, static_cast<size_t>(part));
    }
  };
  executorch::extension::parallel_for(0, static_cast<int64_t>(parts), 1, run_parts);
}

// Asking the pool for its size takes its lock, which small calls are spared.
inline void offer_threads(ow_context &context,
                          executorch::aten::ArrayRef<executorch::aten::Tensor> outputs) {
  constexpr int64_t kFewElements = 16384;
  int64_t elements = 0;
  for (const auto &output : outputs) {
    elements += output.numel();
  }
  if (elements > kFewElements) {
    context.threads = static_cast<size_t>(OWI_POOL_SIZE);
    context.parallel_for = context.threads > 1 ? run_on_thread_pool : nullptr;
  }
}

} // namespace opweave::detail

#undef OWI_POOL_SIZE

#endif
