// The libFuzzer target for a delegate's blob: it reads the input, then prepares and runs its graph.
#include <algorithm>
#include <cstdlib>
#include <opweave/executorch/blob.hpp>
#include <opweave/opweave.h>
#include <random>
#include <vector>

namespace {

constexpr size_t kMostBytes = 1 << 18; // Of each piece of memory, so that runs stay short.
size_t graphs_run = 0;
std::vector<char> last_that_ran;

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

// Past kMostBytes, it is only some larger number.
size_t bytes_of(const ow_tensor &tensor) {
  size_t bytes = ow_dtype_size(tensor.dtype);
  for (int d = 0; d < tensor.rank && bytes <= kMostBytes; d++) {
    bytes *= std::clamp<size_t>(tensor.sizes[d], 1, kMostBytes + 1);
  }
  return bytes;
}

bool is_small(const ow_graph &graph) {
  return std::all_of(graph.values, graph.values + graph.value_count,
                     [](const ow_tensor &value) { return bytes_of(value) <= kMostBytes; });
}

bool run(Host &host, ow_context &context, const opweave::detail::StoredGraph &stored) {
  for (const auto *use = stored.number_uses; use != nullptr; use = use->next) {
    *use->at = use->number->value;
  }
  const ow_graph &graph = stored.graph;
  static std::vector<char> plan_memory(kMostBytes);
  static std::vector<char> work_memory(kMostBytes);
  const ow_graph_memory memory = {plan_memory.data(), kMostBytes, work_memory.data(), kMostBytes,
                                  nullptr};
  ow_graph_size size = {};
  if (!is_small(graph) || ow_prepare_graph(&context, &graph, &memory, &size) != OW_OK ||
      !is_small(graph)) {
    return false;
  }
  std::vector<void *> data;
  for (size_t k = 0; k < graph.input_count + graph.output_count; k++) {
    data.push_back(host.allocate(bytes_of(graph.values[k])));
  }
  void *scratch = host.allocate(size.scratch_bytes);
  const auto *plan = static_cast<const ow_plan *>(memory.plan);
  return scratch != nullptr && ow_run(&context, plan, data.data(), scratch) == OW_OK;
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int * /*argc*/, char *** /*argv*/) {
  return std::atexit([] {
    std::printf("%zu graphs ran\n", graphs_run);
    if (graphs_run < 100) {
      std::abort();
    }
  });
}

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

// Most of the corpus is refused early, and moving bytes leaves no graph. So this often starts from
// a sound blob, and mostly changes one word.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 2 == 0) {
    size = last_that_ran.size();
    std::copy_n(last_that_ran.begin(), size, data);
  }
  if (size < 8 || random() % 8 == 0) {
    return LLVMFuzzerMutate(data, size, capacity);
  }
  uint8_t *at = data + random() % (size / 8) * 8;
  const uint64_t extreme = (uint64_t{1} << random() % 64) - random() % 2;
  const uint64_t word = random() % 4 == 0 ? extreme : random() % 12 - 2;
  std::memcpy(at, &word, sizeof word);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::vector<char> blob(data, data + size);
  reseal(blob);
  Host host;
  static ow_context context = ow_default_context(); // Asking the CPU is slow in a virtual machine.
  opweave::detail::StoredGraph stored;
  if (opweave::detail::BlobReader(host, context, blob.data(), size).read(stored) == OW_OK &&
      run(host, context, stored)) {
    graphs_run++;
    last_that_ran = blob;
  }
  return 0;
}
