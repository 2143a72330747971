// The kernels, called as ExecuTorch calls them, on what an exported model cannot show.
#include <atomic>
#include <executorch/extension/tensor/tensor.h>
#include <executorch/runtime/platform/runtime.h>
#include <numeric>
#include <opweave/executorch.hpp>
#include <other_ops_executorch.hpp>
#include <string>
#include <test_ops_executorch.hpp>
#include <thread>
#include <unistd.h>

#include <csetjmp>
#include <cstdarg>
extern "C" {
#include <cmocka.h>
}
#undef fail // A kernel's context has a method of that name.

namespace {

using executorch::aten::ScalarType;
using executorch::aten::Tensor;
using executorch::extension::make_tensor_ptr;
using executorch::extension::TensorPtr;
using executorch::runtime::BoxedEvalueList;
using executorch::runtime::Error;
using executorch::runtime::EValue;
using executorch::runtime::Kernel;
using executorch::runtime::KernelRuntimeContext;
using executorch::runtime::OpFunction;
using executorch::runtime::TensorShapeDynamism;

std::atomic<size_t> allocations;
std::string logged;

// Taken before main(), when ExecuTorch's own kernels may not be registered yet.
const std::vector<Kernel> early_kernels = opweave::executorch_kernels();

template <typename Kernels> OpFunction find(const Kernels &kernels, const std::string &name) {
  const auto named = [&name](const Kernel &kernel) { return kernel.name_ == name; };
  assert_int_equal(std::count_if(kernels.begin(), kernels.end(), named), 1);
  return std::find_if(kernels.begin(), kernels.end(), named)->op_;
}

// Keeps values, and pointers to them.
struct Values {
  explicit Values(std::vector<EValue> given) : values(std::move(given)) {
    for (EValue &value : values) {
      pointers.push_back(&value);
    }
  }
  std::vector<EValue> values;
  std::vector<EValue *> pointers;
};

struct TensorList {
  explicit TensorList(const std::vector<TensorPtr> &tensors)
      : items(std::vector<EValue>(tensors.begin(), tensors.end())),
        unwrapped(tensors.size(), *tensors[0]),
        list(items.pointers.data(), unwrapped.data(), static_cast<int>(tensors.size())) {}
  Values items;
  std::vector<Tensor> unwrapped;
  BoxedEvalueList<Tensor> list;
};

struct Call {
  Call(const char *name, std::vector<EValue> values)
      : kernel(find(opweave::executorch_kernels({other_ops_executorch_ops()}), name)),
        stack(std::move(values)) {}

  Error operator()() {
    KernelRuntimeContext context;
    kernel(context, {stack.pointers.data(), stack.pointers.size()});
    return context.failure_state();
  }

  OpFunction kernel;
  Values stack;
};

TensorPtr counting(std::vector<int> sizes, int first = 0, ScalarType dtype = ScalarType::Int,
                   TensorShapeDynamism dynamism = TensorShapeDynamism::STATIC) {
  std::vector<int> data(std::accumulate(sizes.begin(), sizes.end(), 1, std::multiplies<>()));
  std::iota(data.begin(), data.end(), first);
  return make_tensor_ptr(std::move(sizes), std::move(data), {}, {}, dtype, dynamism);
}

TensorPtr dynamic(std::vector<int> bound) {
  return counting(std::move(bound), -100, ScalarType::Int, TensorShapeDynamism::DYNAMIC_BOUND);
}

void assert_holds(const TensorPtr &tensor, const std::vector<int> &values) {
  assert_int_equal(tensor->numel(), values.size());
  assert_memory_equal(tensor->const_data_ptr(), values.data(), tensor->nbytes());
}

void assert_refused(Call call, const char *message) {
  logged.clear();
  assert_true(call() == Error::InvalidArgument);
  if (ET_LOG_ENABLED && logged.find(message) == std::string::npos) {
    assert_string_equal(logged.c_str(), message);
  }
}

void every_op_gets_our_kernel_and_the_rest_stay(void ** /*state*/) {
  const auto stock = executorch::runtime::get_registered_kernels();
  const std::vector<Kernel> before(stock.begin(), stock.end());
  const ow_registry *const registry = ow_op_registry();

  for (const auto &kernels : {opweave::executorch_kernels(), opweave::executorch_kernels()}) {
    for (size_t i = 0; i < registry->count; i++) {
      const char *const name = registry->ops[i]->name;
      assert_true(find(kernels, name) == find(ow_executorch_ops().stubs, name));
      assert_true(find(kernels, name) == find(early_kernels, name));
    }
    assert_true(find(kernels, "aten::convolution.out") == find(before, "aten::convolution.out"));
  }
  assert_int_equal(executorch::runtime::get_registered_kernels().size(), before.size());
  assert_memory_equal(stock.data(), before.data(), before.size() * sizeof(Kernel));
}

void the_first_library_with_an_op_wins(void ** /*state*/) {
  const auto test_ops = test_ops_executorch_ops();
  const auto other_ops = other_ops_executorch_ops();
  const auto kernels = opweave::executorch_kernels({test_ops, other_ops, test_ops});
  assert_true(find(kernels, "test::reverse.out") == find(test_ops.stubs, "test::reverse.out"));
  assert_true(find(kernels, "aten::t_copy.out") == find(other_ops.stubs, "aten::t_copy.out"));
}

void an_op_that_is_not_built_keeps_its_stock_kernel(void ** /*state*/) {
  const ow_registry nothing = {};
  const auto kernels = opweave::executorch_kernels({{&nothing, other_ops_executorch_ops().stubs}});
  assert_int_equal(kernels.size(), opweave::executorch_kernels().size());
  assert_true(find(kernels, "aten::t_copy.out") == find(early_kernels, "aten::t_copy.out"));
}

void lists_of_any_length_allocate_nothing(void ** /*state*/) {
  for (const int length : {2, 15, 16, 17, 3000}) {
    std::vector<TensorPtr> pieces;
    std::vector<TensorPtr> rows;
    for (int i = 0; i < length; i++) {
      pieces.push_back(counting({2}, 2 * i));
      rows.push_back(dynamic({3}));
    }
    TensorList inputs(pieces);
    TensorList outputs(rows);
    const TensorPtr whole = dynamic({length, 3});
    const size_t before_setup = allocations;
    Call stack("aten::stack.out", {&inputs.list, int64_t{0}, whole, whole});
    Call unbind("aten::unbind_copy.int_out", {whole, int64_t{0}, &outputs.list, &outputs.list});
    assert_true(allocations > before_setup);

    // A list that is too long for the stack grows the thread's buffer, once.
    if (length > 15) {
      assert_true(stack() == Error::Ok);
    }
    const size_t before = allocations;
    assert_true(stack() == Error::Ok && unbind() == Error::Ok);
    assert_int_equal(allocations, before);
    for (int i = 0; i < length; i++) {
      assert_holds(rows[i], {2 * i, 2 * i + 1});
    }
  }
}

void a_dynamic_output_shrinks_and_grows_within_its_bound(void ** /*state*/) {
  const TensorPtr out = dynamic({3});
  for (const std::vector<int> &values : {std::vector{0}, std::vector<int>{}, {0, 1, 2}}) {
    const TensorPtr x = counting({static_cast<int>(values.size())});
    assert_true(Call("aten::alias_copy.out", {x, out, out})() == Error::Ok);
    assert_holds(out, values);
  }
  assert_refused({"aten::alias_copy.out", {counting({4}), out, out}},
                 "opweave: alias_copy: the result outgrows the bound");
  assert_holds(out, {0, 1, 2});
}

void an_output_keeps_its_rank_and_a_static_one_its_shape(void ** /*state*/) {
  for (const TensorPtr &out : {counting({3}, -100), dynamic({3, 1})}) {
    assert_refused({"aten::alias_copy.out", {counting({2}), out, out}}, "opweave: alias_copy: ");
    assert_holds(out, {-100, -99, -98});
  }
}

void an_in_place_op_returns_its_argument(void ** /*state*/) {
  const TensorPtr self = dynamic({2});
  const TensorPtr seven = counting({1}, 7);
  Call copy("aten::copy_", {self, seven, false, EValue()});
  assert_true(copy() == Error::Ok);
  assert_holds(self, {7, 7});
  assert_ptr_equal(copy.stack.values[3].toTensor().const_data_ptr(), self->const_data_ptr());
}

void a_malformed_program_is_refused(void ** /*state*/) {
  const TensorPtr x = counting({2});
  const TensorPtr out = counting({2});
  assert_refused({"aten::flip.out", {x, out}}, "do not match aten::flip.out(Tensor self");
  assert_refused({"aten::flip.out", {x, 1.5, out, out}}, "gives dims a value of the wrong type");
  assert_refused({"aten::alias_copy.out", {EValue(), out, out}}, "gives self a value");
  assert_refused({"aten::alias_copy.out", {x, true, true}}, "gives out a value");
  assert_refused({"aten::clone.out", {x, int64_t{99}, out, out}}, "gives memory_format a value");
}

// Here, other_ops has taken over t_copy, for float32 alone.
void a_dtype_that_we_lack_goes_to_the_stock_kernel(void ** /*state*/) {
  const TensorPtr out = counting({2, 2});
  assert_true(Call("aten::t_copy.out", {counting({2, 2}), out, out})() == Error::Ok);
  assert_holds(out, {0, 2, 1, 3});

  int data[] = {5, 0};
  const auto quantized = make_tensor_ptr({1}, &data[0], ScalarType::QInt32);
  const auto copied = make_tensor_ptr({1}, &data[1], ScalarType::QInt32);
  assert_true(Call("aten::alias_copy.out", {quantized, copied, copied})() == Error::Ok);
  assert_int_equal(data[1], 5);
  assert_refused({"test::reverse.out", {quantized, copied, copied}}, "has an unknown dtype");
}

void only_large_calls_get_the_thread_pool(void ** /*state*/) {
  const auto threads = static_cast<size_t>(executorch::extension::get_thread_count());
  const TensorPtr small = counting({8});
  const TensorPtr large = counting({1 << 20});
  ow_context context = ow_default_context();
  opweave::detail::offer_threads(context, small.get());
  assert_null(context.parallel_for);
  opweave::detail::offer_threads(context, large.get());
  assert_int_equal(context.threads, threads);
  assert_int_equal(context.parallel_for != nullptr, threads > 1);
}

void large_calls_from_two_threads_are_right(void ** /*state*/) {
  constexpr int kSide = 1024;
  const TensorPtr x = counting({kSide, kSide});
  const TensorPtr outs[] = {dynamic({kSide, kSide}), dynamic({kSide, kSide})};
  const auto transpose = [&x](const TensorPtr &out) {
    return Call("aten::transpose_copy.int_out", {x, int64_t{0}, int64_t{1}, out, out});
  };
  std::thread other(transpose(outs[0]));
  const Error error = transpose(outs[1])();
  other.join();
  assert_true(error == Error::Ok);

  std::vector<int> expected(x->numel());
  for (int i = 0; i < x->numel(); i++) {
    expected[i] = i % kSide * kSide + i / kSide;
  }
  assert_holds(outs[0], expected);
  assert_holds(outs[1], expected);
}

void a_large_call_runs_inside_a_task_of_the_pool(void ** /*state*/) {
  const TensorPtr x = counting({1 << 20});
  const TensorPtr outs[] = {dynamic({1 << 20}), dynamic({1 << 20})};
  alarm(60); // Ends a deadlock.
  executorch::extension::parallel_for(0, 2, 1, [&](int64_t begin, int64_t end) {
    for (int64_t k = begin; k < end; k++) {
      Call("aten::alias_copy.out", {x, outs[k], outs[k]})();
    }
  });
  alarm(0);
  for (const TensorPtr &out : outs) {
    assert_memory_equal(out->const_data_ptr(), x->const_data_ptr(), x->nbytes());
  }
}

void record_log(et_timestamp_t /*time*/, et_pal_log_level_t /*level*/, const char * /*file*/,
                const char * /*function*/, size_t /*line*/, const char *message, size_t /*size*/) {
  logged += message;
}

} // namespace

// operator new and ExecuTorch's allocators all end up here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
extern "C" void *__libc_malloc(size_t size);
extern "C" void *malloc(size_t size) noexcept {
  allocations++;
  return __libc_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

int main() {
  executorch::runtime::runtime_init();
  executorch::runtime::register_pal(executorch::runtime::PalImpl::create(record_log, __FILE__));
  const CMUnitTest tests[] = {
      cmocka_unit_test(every_op_gets_our_kernel_and_the_rest_stay),
      cmocka_unit_test(the_first_library_with_an_op_wins),
      cmocka_unit_test(an_op_that_is_not_built_keeps_its_stock_kernel),
      cmocka_unit_test(lists_of_any_length_allocate_nothing),
      cmocka_unit_test(a_dynamic_output_shrinks_and_grows_within_its_bound),
      cmocka_unit_test(an_output_keeps_its_rank_and_a_static_one_its_shape),
      cmocka_unit_test(an_in_place_op_returns_its_argument),
      cmocka_unit_test(a_malformed_program_is_refused),
      cmocka_unit_test(a_dtype_that_we_lack_goes_to_the_stock_kernel),
      cmocka_unit_test(only_large_calls_get_the_thread_pool),
      cmocka_unit_test(large_calls_from_two_threads_are_right),
      cmocka_unit_test(a_large_call_runs_inside_a_task_of_the_pool),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
