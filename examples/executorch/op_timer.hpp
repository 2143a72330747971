// An ExecuTorch profiler that adds up the time of each kind of event, and ignores all else.
#ifndef OP_TIMER_HPP
#define OP_TIMER_HPP

#include <chrono>
#include <executorch/runtime/core/event_tracer.h>
#include <map>
#include <string>
#include <utility>
#include <vector>

class OpTimer final : public executorch::runtime::EventTracer {
public:
  using Totals = std::map<std::string, std::pair<int, double>>; // Calls and seconds, by name.

  // The totals of the events since it was last called.
  Totals collect() {
    Totals totals;
    for (const Event &event : std::exchange(events_, {})) {
      auto &[calls, seconds] = totals[event.name];
      calls++;
      seconds += std::chrono::duration<double>(event.end - event.start).count();
    }
    return totals;
  }

private:
  using Clock = std::chrono::steady_clock;
  using Entry = executorch::runtime::EventTracerEntry;
  using Id = executorch::runtime::DelegateDebugIntId;
  using Logged = executorch::runtime::Result<bool>;
  using Tensor = executorch::aten::Tensor;

  struct Event {
    const char *name;
    Clock::time_point start;
    Clock::time_point end;
  };
  std::vector<Event> events_;

  Entry start_profiling(const char *name, executorch::runtime::ChainID,
                        executorch::runtime::DebugHandle) override {
    Entry entry = {};
    entry.event_id = static_cast<int64_t>(events_.size());
    events_.push_back({name, {}, {}});
    events_.back().start = Clock::now();
    return entry;
  }

  void end_profiling(Entry entry) override {
    events_[static_cast<size_t>(entry.event_id)].end = Clock::now();
  }

  void create_event_block(const char *) override {}
  Entry start_profiling_delegate(const char *, Id) override { return {}; }
  void end_profiling_delegate(Entry, const void *, size_t) override {}
  void log_profiling_delegate(const char *, Id, et_timestamp_t, et_timestamp_t, const void *,
                              size_t) override {}
  void track_allocation(executorch::runtime::AllocatorID, size_t) override {}
  executorch::runtime::AllocatorID track_allocator(const char *) override { return 0; }
  Logged log_evalue(const executorch::runtime::EValue &,
                    executorch::runtime::LoggedEValueType) override {
    return false;
  }
  Logged log_intermediate_output_delegate(const char *, Id, const Tensor &) override {
    return false;
  }
  Logged log_intermediate_output_delegate(const char *, Id,
                                          executorch::aten::ArrayRef<Tensor>) override {
    return false;
  }
  Logged log_intermediate_output_delegate(const char *, Id, const int &) override { return false; }
  Logged log_intermediate_output_delegate(const char *, Id, const bool &) override { return false; }
  Logged log_intermediate_output_delegate(const char *, Id, const double &) override {
    return false;
  }
  void
  set_delegation_intermediate_output_filter(executorch::runtime::EventTracerFilterBase *) override {
  }
};

#endif
