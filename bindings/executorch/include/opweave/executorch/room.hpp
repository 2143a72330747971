// Working memory for one call. Not public.
#ifndef OPWEAVE_EXECUTORCH_ROOM_HPP
#define OPWEAVE_EXECUTORCH_ROOM_HPP

#include <cstddef>
#include <vector>

// A bare-metal toolchain has no thread-local storage. Its C++ library says that it has no threads;
// the compilers' own __STDCPP_THREADS__ is wrong both ways.
#if (defined(__GLIBCXX__) && !defined(_GLIBCXX_HAS_GTHREADS)) || \
    defined(_LIBCPP_HAS_NO_THREADS) || (defined(_LIBCPP_HAS_THREADS) && !_LIBCPP_HAS_THREADS)
#define OWI_PER_THREAD static
#else
#define OWI_PER_THREAD static thread_local
#endif

namespace opweave::detail {

// An uninitialised array, on the stack if it is short. Longer ones reuse a buffer that only grows,
// so a thread can hold one Room of each type at a time. ExecuTorch's allocate_temp would not do:
// by default it calls malloc every time.
template <typename T, size_t kOnStack = 16> class Room {
public:
  explicit Room(size_t count) : items_(count <= kOnStack ? on_stack_ : reused(count)) {}
  Room(const Room &) = delete;
  Room &operator=(const Room &) = delete;

  T &operator[](size_t index) const { return items_[index]; }
  T *data() const { return items_; }

private:
  static T *reused(size_t count) {
    OWI_PER_THREAD std::vector<T> buffer;
    if (buffer.size() < count) {
      buffer.resize(count);
    }
    return buffer.data();
  }

  T on_stack_[kOnStack];
  T *items_;
};

} // namespace opweave::detail

#undef OWI_PER_THREAD

#endif
