// Reads the graph that a delegate's blob stores. See docs/executorch-backend.md. Not public.
#ifndef OPWEAVE_EXECUTORCH_BLOB_HPP
#define OPWEAVE_EXECUTORCH_BLOB_HPP

#include <cstdio>
#include <cstring>
#include <new>
#include <opweave/graph.h>

namespace opweave::detail {

inline constexpr char kBlobMagic[] = "opweave\n";
inline constexpr int64_t kBlobVersion = 1;

// An int that the delegate is given in each run.
struct Number {
  size_t position; // Among its arguments.
  int64_t value;
};

// A place in a node's arguments that takes such an int.
struct NumberUse {
  int64_t *at;
  const Number *number;
  const NumberUse *next;
};

// The graph's inputs are the delegate's tensor arguments, and then the states that it keeps.
// Constants, names and the first contents of states stay in the blob.
struct StoredGraph {
  const char *label = nullptr;
  bool has_examples = false; // Otherwise the arguments' sizes and values are only guesses.
  ow_graph graph = {};
  size_t tensor_count = 0;
  Number *numbers = nullptr;
  size_t number_count = 0;
  const NumberUse *number_uses = nullptr;
};

inline uint64_t blob_checksum(const char *words, size_t count) {
  uint64_t sum = 0;
  for (size_t k = 0; k < count; k++) {
    uint64_t word = 0;
    std::memcpy(&word, words + k * sizeof word, sizeof word);
    sum += word * (2 * k + 1);
  }
  return sum;
}

// Makes `tensor` dense in `dim_order`, a permutation.
template <typename Dim> void set_strides(ow_tensor &tensor, const Dim *dim_order) {
  uint64_t stride = 1;
  for (int k = tensor.rank - 1; k >= 0; k--) {
    tensor.strides[dim_order[k]] = static_cast<int64_t>(stride);
    stride *=
        static_cast<uint64_t>(tensor.sizes[dim_order[k]] > 0 ? tensor.sizes[dim_order[k]] : 1);
  }
}

// `Host` has `void *allocate(size_t bytes)`, which may give null, and `find_op(const char *name)`.
// After a fault, reads give zeros and nothing more is allocated.
template <typename Host> class BlobReader {
public:
  BlobReader(Host &host, ow_context &context, const void *blob, size_t bytes)
      : host_(host), context_(context), at_(static_cast<const char *>(blob)), left_(bytes / 8) {}

  // On failure, the context has the cause.
  ow_status read(StoredGraph &stored) {
    read_head();
    stored.label = text();
    stored.has_examples = below(2) != 0;
    stored.numbers = list<Number>(stored.number_count = count());
    for (size_t k = 0; k < stored.number_count && ok(); k++) {
      stored.numbers[k] = {below(OW_MAX_GRAPH_ENDS), word()};
      expect(k == 0 || stored.numbers[k].position > stored.numbers[k - 1].position);
    }
    read_values(stored);
    expect(!ok() || stored.number_count == 0 ||
           stored.numbers[stored.number_count - 1].position <
               stored.number_count + stored.tensor_count);
    ow_node *nodes = list<ow_node>(stored.graph.node_count = count());
    for (size_t k = 0; k < stored.graph.node_count && ok(); k++) {
      read_node(stored, nodes[k]);
    }
    stored.graph.nodes = nodes;
    expect(left_ == 0);
    return status_;
  }

private:
  bool ok() const { return status_ == OW_OK; }

  void fail(ow_status status, const char *cause, const char *detail = "") {
    if (ok()) {
      status_ = status;
      (void)std::snprintf(context_.message, sizeof context_.message, "%s%.150s", cause, detail);
    }
  }

  void expect(bool condition) {
    if (!condition) {
      fail(OW_ERROR_ARGUMENT, "the delegate's blob is damaged");
    }
  }

  // ---- Words

  const char *take(size_t words) {
    expect(words <= left_);
    if (!ok()) {
      return nullptr;
    }
    left_ -= words;
    at_ += words * 8;
    return at_ - words * 8;
  }

  template <typename T = int64_t> T word() {
    T value = 0;
    if (const char *from = take(1)) {
      std::memcpy(&value, from, sizeof value);
    }
    return value;
  }

  size_t below(size_t limit) {
    const auto value = word<uint64_t>();
    expect(value < limit);
    return ok() ? static_cast<size_t>(value) : 0;
  }

  // Of items that take a word or more, so that memory stays in proportion to the blob.
  size_t count() { return below(left_); }

  const char *bytes(size_t &length) {
    length = below(left_ * 8);
    return take((length + 7) / 8);
  }

  const char *text() {
    size_t length = 0;
    const char *start = bytes(length);
    expect(ok() && length > 0 && start[length - 1] == '\0');
    return ok() ? start : "";
  }

  template <typename T> T *list(size_t length) {
    const bool fits = length < SIZE_MAX / sizeof(T);
    T *items = ok() && fits ? static_cast<T *>(host_.allocate((length + 1) * sizeof(T))) : nullptr;
    if (items == nullptr) {
      fail(OW_ERROR_CAPACITY, "there is no memory for the delegate's graph");
    }
    for (size_t k = 0; k < length && ok(); k++) {
      new (items + k) T();
    }
    return items;
  }

  void read_head() {
    const char *magic = take(1);
    expect(magic != nullptr && std::memcmp(magic, kBlobMagic, 8) == 0);
    const int64_t version = word();
    if (version > kBlobVersion) {
      fail(OW_ERROR_ARGUMENT,
           "the delegate's blob needs a newer opweave: this one reads version 1");
    }
    expect(version == kBlobVersion);
    const auto checksum = word<uint64_t>();
    left_ = below(left_);
    expect(ok() && checksum == blob_checksum(at_, left_));
  }

  // ---- Values

  ow_dtype dtype() {
    const auto number = static_cast<ow_dtype>(below(OW_UINT64 + 1));
    expect(ow_dtype_size(number) != 0);
    return number;
  }

  // Returns the bytes that the tensor takes.
  size_t read_layout(ow_tensor &tensor) {
    tensor.dtype = dtype();
    const size_t rank = count();
    if (rank > OW_MAX_RANK) {
      fail(OW_ERROR_ARGUMENT, "a tensor of the delegate has a rank above OPWEAVE_MAX_RANK");
    }
    int64_t *order = list<int64_t>(rank);
    size_t size = ow_dtype_size(tensor.dtype);
    unsigned seen = 0;
    for (size_t d = 0; d < rank && ok(); d++) {
      const size_t length = below(PTRDIFF_MAX);
      tensor.sizes[d] = static_cast<int64_t>(length);
      order[d] = static_cast<int64_t>(below(rank));
      seen |= 1U << order[d];
      expect(!__builtin_mul_overflow(size, length, &size));
    }
    expect(ok() && seen + 1 == 1U << rank);
    if (ok()) {
      tensor.rank = static_cast<int>(rank);
      tensor.dim_order = {order, rank};
      set_strides(tensor, order);
    }
    return size;
  }

  void read_values(StoredGraph &stored) {
    ow_graph &graph = stored.graph;
    graph.values = list<ow_tensor>(graph.value_count = count());
    graph.input_count = below(graph.value_count + 1);
    stored.tensor_count = below(graph.input_count + 1);
    graph.output_count = below(graph.value_count - graph.input_count + 1);
    for (size_t k = 0; k < graph.value_count && ok(); k++) {
      ow_tensor &tensor = graph.values[k];
      const size_t size = read_layout(tensor);
      size_t length = 0;
      const char *contents = bytes(length);
      expect(length == 0 || length == size);
      tensor.data = length > 0 ? const_cast<char *>(contents) : nullptr;
      tensor.resizable = k >= graph.input_count && k - graph.input_count < graph.output_count;
      tensor.capacity = tensor.resizable ? PTRDIFF_MAX : size;
    }
  }

  // ---- Nodes

  void read_int(StoredGraph &stored, int64_t &to) {
    const size_t source = below(stored.number_count + 1);
    to = word();
    NumberUse *use = source > 0 ? list<NumberUse>(1) : nullptr;
    if (use != nullptr) {
      *use = {&to, &stored.numbers[source - 1], stored.number_uses};
      stored.number_uses = use;
    }
  }

  // Null for a None.
  ow_tensor *tensor(const StoredGraph &stored) {
    const size_t number = below(stored.graph.value_count + 1);
    return number > 0 ? &stored.graph.values[number - 1] : nullptr;
  }

  ow_outputs tensors(const StoredGraph &stored) {
    const size_t length = count();
    ow_tensor **items = list<ow_tensor *>(length);
    for (size_t k = 0; k < length && ok(); k++) {
      items[k] = tensor(stored);
    }
    return {items, length};
  }

  void read_argument(StoredGraph &stored, ow_value &value) {
    value.kind = static_cast<ow_kind>(below(OW_KIND_DTYPE + 1));
    auto &as = value.as;
    switch (value.kind) {
    case OW_KIND_NONE: break;
    case OW_KIND_BOOL: as.boolean = below(2) != 0; break;
    case OW_KIND_INT: read_int(stored, as.integer); break;
    case OW_KIND_FLOAT: as.real = word<double>(); break;
    case OW_KIND_SCALAR:
      as.scalar = ow_int_scalar(0);
      as.scalar.dtype = dtype();
      read_int(stored, as.scalar.integer);
      as.scalar.real = word<double>();
      break;
    case OW_KIND_MEMORY_FORMAT:
      as.memory_format = static_cast<ow_memory_format>(below(OW_CHANNELS_LAST_3D + 1));
      break;
    case OW_KIND_INTS: {
      const size_t length = count();
      int64_t *items = list<int64_t>(length);
      for (size_t k = 0; k < length && ok(); k++) {
        read_int(stored, items[k]);
      }
      as.ints = {items, length};
      break;
    }
    case OW_KIND_FLOATS: {
      const size_t length = count();
      double *items = list<double>(length);
      for (size_t k = 0; k < length && ok(); k++) {
        items[k] = word<double>();
      }
      as.floats = {items, length};
      break;
    }
    case OW_KIND_TENSOR: as.tensor = tensor(stored); break;
    case OW_KIND_OUTPUT: as.output = tensor(stored); break;
    case OW_KIND_TENSORS: {
      const ow_outputs items = tensors(stored);
      as.tensors = {items.at, items.count};
      break;
    }
    case OW_KIND_OUTPUTS: as.outputs = tensors(stored); break;
    case OW_KIND_STRING: as.string = text(); break;
    case OW_KIND_DTYPE: as.dtype = dtype(); break;
    }
  }

  void read_node(StoredGraph &stored, ow_node &node) {
    const char *name = text();
    node.op = ok() ? host_.find_op(name) : nullptr;
    if (node.op == nullptr) {
      fail(OW_ERROR_ARGUMENT, "the delegate needs an op that this build lacks: ", name);
    }
    ow_value *args = list<ow_value>(node.count = count());
    for (size_t k = 0; k < node.count && ok(); k++) {
      read_argument(stored, args[k]);
    }
    node.args = args;
  }

  Host &host_;
  ow_context &context_;
  const char *at_;
  size_t left_; // In words.
  ow_status status_ = OW_OK;
};

} // namespace opweave::detail

#endif
