#include <weft/kernels/algebra.hpp>
#include <weft/kernels/archive.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/differentiate.hpp>
#include <weft/kernels/emit/emit.hpp>
#include <weft/kernels/interpreter.hpp>
#include <weft/kernels/jit/library.hpp>
#include <weft/kernels/optimise.hpp>
#include <weft/kernels/passes/fingerprint.hpp>
#include <weft/kernels/passes/passes.hpp>
#include <weft/op2/ir_kernel.hpp>

#include <cmath>

#include "kernels/random_kernel.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

namespace weft::kernels {
namespace {

using Arguments = std::vector<std::vector<double>>;

Node input(int position) { return load(1, {position}); }

double value_of(const Node& expression, const std::vector<double>& inputs) {
  Arguments arguments{{0}, inputs};
  interpret({{{Access::write, 1}, {Access::read, static_cast<int>(inputs.size())}}, {{0, {}, expression}}}, arguments);
  return arguments[0][0];
}

testing::AssertionResult agree(std::span<const double> actual, std::span<const double> expected) {
  double scale = 1;
  for (const double value : expected) scale = std::max(scale, std::abs(value));
  for (std::size_t k = 0; k < expected.size(); ++k) {
    if (std::abs(actual[k] - expected[k]) <= 1e-12 * scale) continue;
    return testing::AssertionFailure() << "entry " << k << " is " << actual[k] << ", not " << expected[k];
  }
  return testing::AssertionSuccess();
}

TEST(Nodes, EqualExpressionsAreOneObjectAndConstantsFold) {
  const Node x = input(0), y = input(1);
  EXPECT_EQ(x * y + x, input(0) * input(1) + input(0));
  EXPECT_TRUE((literal(2) * literal(3) - literal(1)).is(5));
  EXPECT_EQ(literal(0) * y + literal(1) * x, x);
  EXPECT_EQ(pointwise(Op::power, {x, literal(2)}), x * x);
  EXPECT_TRUE(std::isnan((literal(0) / literal(0))->value));
}

TEST(Nodes, DepthPastTheLimitIsRefused) {
  const auto nest = [](int depth) {
    Node total = input(0);
    for (int k = 0; k < depth; ++k) total = total * input(1);
    return total;
  };
  EXPECT_EQ(value_of(nest(max_expression_depth), {3, 1}), 3);
  EXPECT_ERROR(nest(max_expression_depth + 1), "20000");
}

TEST(Archive, GivesBackAKernelWithoutMakingItAgain) {
  const test::ScratchDirectory folder;
  const test::ScopedVariable cache("WEFT_CACHE_DIR", folder.path().c_str());
  const Index i(2), j(3);
  const Node product = sum(j, table({1, 2, 3, 4, 5, 6}, {i, j}) * load(1, Offset::row_major({j})));
  int made = 0;
  const auto make = [&] {
    ++made;
    return Optimised{{{{Access::inc, 2}, {Access::read, 3}}, {{0, Offset::row_major({i}), literal(2) * product}}},
                     {14}};
  };
  for (const bool is_damaged : {false, false, true, false}) {
    if (is_damaged) std::filesystem::resize_file(std::filesystem::directory_iterator(folder.path())->path(), 70);
    Arguments arguments{{100, 200}, {1, 10, 100}};
    interpret(remembered("product", make).kernel, arguments);
    EXPECT_EQ(arguments[0], (std::vector<double>{742, 1508}));
  }
  EXPECT_EQ(made, 2);
}

TEST(Interpreter, MultipliesAMatrixAndAVector) {
  const Index i(2), j(3);
  const Node product = sum(j, table({1, 2, 3, 4, 5, 6}, {i, j}) * load(1, Offset::row_major({j})));
  Arguments arguments{{100, 200}, {1, 10, 100}};
  interpret({{{Access::inc, 2}, {Access::read, 3}}, {{0, Offset::row_major({i}), product}}}, arguments);
  EXPECT_EQ(arguments[0], (std::vector<double>{421, 854}));
  EXPECT_EQ(count_flops({&product, 1}), 12);
}

TEST(Differentiation, MatchesDifferencesForEveryOperation) {
  const Node x = input(0), a = x * x, b = literal(0.9) - x;
  const double at = 0.4, step = 1e-6;
  for (int code = static_cast<int>(Op::add); code <= static_cast<int>(Op::max); ++code) {
    const auto op = static_cast<Op>(code);
    const Node f = is_binary(op) ? pointwise(op, {a, b}) : pointwise(op, {b});
    const Node slope = differentiate({&f, 1}, [&](const Node& node) { return literal(node == x ? 1 : 0); }).front();
    const double difference = (value_of(f, {at + step}) - value_of(f, {at - step})) / (2 * step);
    EXPECT_NEAR(value_of(slope, {at}), difference, 1e-8) << spelling(op);
  }
}

TEST(Fingerprints, TellEqualFromNearlyEqual) {
  const Node x = input(0), y = input(1), one = literal(1);
  Fingerprints fingerprint;
  EXPECT_EQ(fingerprint((x + y) * (x - y)), fingerprint(x * x - y * y));
  EXPECT_EQ(fingerprint(one / x + one / y), fingerprint((x + y) / (x * y)));
  EXPECT_EQ(fingerprint(literal(0.25) * (x + x)), fingerprint(x / literal(2)));
  EXPECT_NE(fingerprint(literal(std::nextafter(1.0, 2.0)) * x), fingerprint(x));
  EXPECT_NE(fingerprint(literal(0x1p64) * x), fingerprint(x));
  EXPECT_NE(fingerprint(pointwise(Op::sin, {x})), fingerprint(pointwise(Op::cos, {x})));
}

TEST(Passes, HoistingTakesInvariantFactorsOutOfASum) {
  const Index q(100);
  const Kernel kernel{{}, {{0, {}, sum(q, load(2, Offset::row_major({q})) * input(0) * input(1) / input(2))}}};
  EXPECT_EQ(count_flops(kernel.values()), 400);
  EXPECT_EQ(count_flops(hoist_invariants(kernel).values()), 104);
}

TEST(Passes, ZeroTablesTakeTheirStoresWithThem) {
  const Index i(3);
  const Kernel kernel{{{Access::inc, 3}}, {{0, Offset::row_major({i}), table({0, 0, 0}, {i}) * input(0)}}};
  EXPECT_TRUE(eliminate_zero_stores(fold_tables(kernel)).stores.empty());
}

TEST(Passes, EachKeepsTheValuesOfRandomKernels) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    RandomKernel random(seed);
    Kernel kernel = random.kernel();
    const Arguments inputs = random.arguments();
    Arguments expected = inputs;
    interpret(kernel, expected);
    for (const Pass& pass : pipeline(Optimisation::advanced)) {
      kernel = pass.run(kernel);
      Arguments actual = inputs;
      interpret(kernel, actual);
      ASSERT_TRUE(agree(actual[0], expected[0])) << "after " << pass.name << ", seed " << seed;
    }
  }
}

Bindings direct_bindings(const Kernel& random) {
  return {{DatBinding{0, random.parameters[0].size}, DatBinding{1, random.parameters[1].size}, GlobalBinding{2},
           GlobalBinding{3}}};
}

// Eleven elements leave a partial vector at any width.
void expect_compiled_kernels_match_interpreter(unsigned first_seed, unsigned count, Optimisation level) {
  const op2::Set elements(11);
  std::vector<op2::KernelLoop> loops;
  std::vector<std::pair<op2::Dat<double>, std::vector<double>>> results;
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed) {
    RandomKernel random(seed);
    const Kernel kernel = random.kernel();
    std::vector<double> starts, inputs, expected;
    const std::vector<double> constants = random.arguments()[2];
    for (int element = 0; element < elements.size(); ++element) {
      Arguments arguments = random.arguments();
      arguments[2] = constants;
      starts.insert(starts.end(), arguments[0].begin(), arguments[0].end());
      inputs.insert(inputs.end(), arguments[1].begin(), arguments[1].end());
      interpret(kernel, arguments);
      expected.insert(expected.end(), arguments[0].begin(), arguments[0].end());
    }
    const op2::Dat<double> result(elements, kernel.parameters[0].size, starts);
    loops.push_back({op2::IrKernel(kernel, level),
                     {"random",
                      elements,
                      {op2::inc(result), op2::read(op2::Dat<double>(elements, kernel.parameters[1].size, inputs)),
                       op2::read(op2::Global<double>(kernel.parameters[2].size, constants)),
                       op2::read(op2::Global<int>(1, {random.slice()}))}}});
    results.emplace_back(result, expected);
  }
  op2::par_loops(loops);
  for (unsigned k = 0; k < count; ++k) {
    EXPECT_TRUE(agree(results[k].first.local(), results[k].second)) << "seed " << first_seed + k;
  }
}

TEST(Emitter, UnoptimisedCodeMatchesTheInterpreter) {
  expect_compiled_kernels_match_interpreter(0, 30, Optimisation::noop);
}

TEST(Emitter, OptimisedCodeMatchesTheInterpreter) {
  expect_compiled_kernels_match_interpreter(0, 30, Optimisation::advanced);
}

#if defined(__x86_64__)
TEST(Emitter, NarrowerVectorsMatchTheInterpreter) {
  for (const char* isa : {"sse2", "avx2"}) {
    if (!__builtin_cpu_supports("avx2") && isa == std::string("avx2")) continue;
    const weft::test::ScopedVariable narrower("WEFT_ISA", isa);
    expect_compiled_kernels_match_interpreter(100, 6, Optimisation::advanced);
  }
}
// Few machines can run it, but all can compile it.
TEST(Emitter, Avx512CodeCompiles) {
  const Target avx512{"avx512", 8, "-march=x86-64-v4", "_ZGVeN8"};
  std::string source = emit_prelude(avx512);
  for (unsigned seed = 0; seed < 12; ++seed) {
    const Kernel kernel = RandomKernel(seed).kernel();
    source += emit_loop("loop" + std::to_string(seed), kernel, direct_bindings(kernel), avx512).text;
  }
  EXPECT_NE(Library(source, avx512).function("loop11"), nullptr);
}
#endif

// Portable code at the widths of NEON and AVX-512, which the compiler splits into this machine's vectors.
TEST(Emitter, EveryWidthMatchesTheInterpreter) {
  for (const int lanes : {2, 8}) {
    const Target portable{"portable", lanes, "-w", ""};
    RandomKernel random(lanes);
    const Kernel kernel = optimise(random.kernel(), Optimisation::advanced).kernel;
    Arguments expected = random.arguments();
    constexpr int elements = 11;
    std::vector<double> results, inputs;
    for (int element = 0; element < elements; ++element) {
      results.insert(results.end(), expected[0].begin(), expected[0].end());
      inputs.insert(inputs.end(), expected[1].begin(), expected[1].end());
    }
    int slice = random.slice();
    const std::array<void*, 4> pointers{results.data(), inputs.data(), expected[2].data(), &slice};
    const EmittedLoop loop = emit_loop("loop", kernel, direct_bindings(kernel), portable);
    const Buffer scratch(loop.scratch_bytes);
    Library(emit_prelude(portable) + loop.text, portable)
        .function("loop", loop.tables)(0, elements, pointers.data(), scratch.data());
    interpret(kernel, expected);
    for (int element = 0; element < elements; ++element) {
      EXPECT_TRUE(agree(std::span(results).subspan(element * expected[0].size()), expected[0])) << lanes << " lanes";
    }
  }
}

TEST(Emitter, MixesIntegersFloatsAndDoubles) {
  const op2::Set elements(3);
  const op2::Dat<int> counts(elements, 1, {7, -7, 2});
  const op2::Dat<float> sizes(elements, 1, {0.5F, 2.0F, 4.0F});
  const op2::Dat<double> results(elements, 2);
  const Node count = load(1, {}, ScalarType::int32), size = load(2, {}, ScalarType::float32);
  const Kernel kernel{{{Access::write, 2}, {Access::read, 1, ScalarType::int32}, {Access::rw, 1, ScalarType::float32}},
                      {{0, {0}, count / literal(2, ScalarType::int32)},
                       {0, {1}, select(pointwise(Op::less, {count, size}), count * size, literal(0.1))},
                       {2, {}, pointwise(Op::max, {size, count})}}};
  const op2::KernelLoop loop{op2::IrKernel(kernel, Optimisation::advanced),
                             {"mixed", elements, {op2::write(results), op2::read(counts), op2::rw(sizes)}}};
  op2::par_loops({&loop, 1});
  EXPECT_TRUE(std::ranges::equal(results.read(), std::vector{3.0, 0.1, -3.0, -14.0, 1.0, 8.0}));
  EXPECT_TRUE(std::ranges::equal(sizes.read(), std::vector{7.0F, 2.0F, 4.0F}));
}

TEST(OptimisationLevel, ACallOverridesCodeWhichOverridesTheEnvironment) {
  const weft::test::ScopedVariable environment("WEFT_OPTIMISATION", "NoOp");
  EXPECT_EQ(resolve_optimisation({}), Optimisation::noop);
  set_optimisation(Optimisation::advanced);
  EXPECT_EQ(resolve_optimisation({}), Optimisation::advanced);
  EXPECT_EQ(resolve_optimisation(Optimisation::noop), Optimisation::noop);
  set_optimisation(std::nullopt);
  const weft::test::ScopedVariable misspelt("WEFT_OPTIMISATION", "fast");
  EXPECT_ERROR(resolve_optimisation({}), "'fast'", "advanced");
}

}  // namespace
}  // namespace weft::kernels
