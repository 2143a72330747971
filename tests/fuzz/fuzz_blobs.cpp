// The libFuzzer target for a delegate's blob: it reads the input, then prepares and runs its graph.
#include <algorithm>
#include <cstdlib>
#include <opweave/executorch/blob.hpp>
#include <opweave/opweave.h>
#include <vector>

namespace {

constexpr size_t kMostBytes = 1 << 18; // Of each piece of memory, so that runs stay short.
size_t graphs_run = 0;

// Each piece is an allocation of its own, so that the sanitizer sees its ends.
struct Host {
  void *allocate(size_t bytes) {
    return bytes <= kMostBytes ? pieces.emplace_back(std::max<size_t>(bytes, 1)).data() : nullptr;
  }
  static const ow_op *find_op(const char *name) { return ow_find_op(name); }

  std::vector<std::vector<char>> pieces;
};

// Otherwise no mutation would get past the checksum.
void reseal(std::vector<char> &blob) {
  uint64_t head[4];
  if (blob.size() >= sizeof head) {
    std::memcpy(head, blob.data(), sizeof head);
    const size_t words = std::min<uint64_t>(head[3], (blob.size() - sizeof head) / 8);
    head[2] = opweave::detail::blob_checksum(blob.data() + sizeof head, words);
    std::memcpy(blob.data(), head, sizeof head);
  }
}

void *allocate_tensor(Host &host, const ow_tensor &tensor) {
  size_t bytes = ow_dtype_size(tensor.dtype);
  for (int d = 0; d < tensor.rank; d++) {
    if (__builtin_mul_overflow(bytes, tensor.sizes[d], &bytes)) {
      return nullptr;
    }
  }
  return host.allocate(bytes);
}

void run(Host &host, ow_context &context, const opweave::detail::StoredGraph &stored) {
  for (const auto *use = stored.number_uses; use != nullptr; use = use->next) {
    *use->at = use->number->value;
  }
  const ow_graph &graph = stored.graph;
  const ow_graph_memory memory = {host.allocate(kMostBytes), kMostBytes, host.allocate(kMostBytes),
                                  kMostBytes, nullptr};
  ow_graph_size size = {};
  if (ow_prepare_graph(&context, &graph, &memory, &size) != OW_OK) {
    return;
  }
  std::vector<void *> data;
  for (size_t k = 0; k < graph.input_count + graph.output_count; k++) {
    data.push_back(allocate_tensor(host, graph.values[k]));
  }
  void *scratch = host.allocate(size.scratch_bytes);
  if (scratch != nullptr && std::count(data.begin(), data.end(), nullptr) == 0) {
    const auto *plan = static_cast<const ow_plan *>(memory.plan);
    graphs_run += ow_run(&context, plan, data.data(), scratch) == OW_OK;
  }
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int * /*argc*/, char *** /*argv*/) {
  return std::atexit([] {
    std::printf("%zu graphs ran\n", graphs_run);
    if (graphs_run == 0) {
      std::abort();
    }
  });
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::vector<char> blob(data, data + size);
  reseal(blob);
  Host host;
  ow_context context = ow_default_context();
  opweave::detail::StoredGraph stored;
  if (opweave::detail::BlobReader(host, context, blob.data(), size).read(stored) == OW_OK) {
    run(host, context, stored);
  }
  return 0;
}
