#include <weft/stencils/lowering/program.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/passes/stencil_passes.hpp>

namespace weft::stencils {
namespace {

using kernels::Assignment;
using kernels::Sweep;

// Adds the one store of a stage to the stage before it, unless one needs the other's results at a neighbour.
bool join(Stage& first, const Stage& second, const Program& program) {
  if (first.series || second.series || first.region != second.region || first.steps != second.steps) return false;
  const Assignment& added = second.sweep.stores[0];
  const std::set<Shift> here{Shift{}};
  const kernels::Footprints earlier_reads = kernels::footprints(first.sweep), reads = kernels::footprints(second.sweep);
  if (earlier_reads.contains(added.array) && earlier_reads.at(added.array) != here) return false;
  kernels::NodeMap<Node> results;
  for (const Assignment& store : first.sweep.stores) {
    if (!reads.contains(store.array)) continue;
    if (reads.at(store.array) != here || program.arrays[store.array].packed_bits != 0) return false;
    results.emplace(kernels::neighbour(store.array), store.value);
  }
  std::erase_if(first.sweep.stores, [&](const Assignment& store) { return store.array == added.array; });
  first.sweep.stores.push_back({added.array, kernels::substitute({&added.value, 1}, results)[0]});
  return true;
}

void join_stages(Program& program) {
  std::vector<Stage> joined;
  for (Stage& stage : program.stages) {
    if (joined.empty() || !join(joined.back(), stage, program)) joined.push_back(std::move(stage));
  }
  program.stages = std::move(joined);
}

std::vector<kernels::StencilPass> chosen_passes(const OperatorOptions& options) {
  const auto all = kernels::stencil_pipeline();
  std::vector<kernels::StencilPass> chosen(all.begin(), all.end());
  if (!options.passes) return resolve_optimisation(options.opt) == Optimisation::noop ? decltype(chosen)() : chosen;
  for (const std::string& name : *options.passes) {
    std::string names;
    for (const kernels::StencilPass& pass : all) names += fmt::format(" {}", pass.name);
    if (std::ranges::none_of(all, [&](const auto& pass) { return name == pass.name; }))
      fail("there is no pass '{}'. There are:{}", name, names);
  }
  std::erase_if(chosen, [&](const auto& pass) { return std::ranges::count(*options.passes, pass.name) == 0; });
  return chosen;
}

void run_passes(Program& program, const OperatorOptions& options) {
  kernels::Stencils stencils{.arrays = program.arrays, .repeats = program.has_time()};
  for (const Stage& stage : program.stages) {
    if (!stage.series) stencils.sweeps.push_back(stage.sweep);
  }
  for (const kernels::StencilPass& pass : chosen_passes(options)) pass.run(stencils, options.cire_mingain);

  program.arrays = stencils.arrays;
  program.arguments.resize(program.arrays.size(), {Argument::Kind::block_temporary});
  for (auto sweep = stencils.sweeps.begin(); Stage & stage : program.stages) {
    if (!stage.series) stage.sweep = *sweep++;
  }
  program.flops = kernels::flops_per_point(stencils);
  program.invariants.reserve(stencils.invariants.size());
  for (const Assignment& invariant : stencils.invariants) {
    program.arguments[invariant.array].kind = Argument::Kind::invariant;
    Box shifts;
    for (const Sweep& sweep : stencils.sweeps)
      shifts = shifts | kernels::hull_of(kernels::footprints(sweep)[invariant.array]);
    program.invariants.push_back({invariant, shifts});
  }
}

void give_temporaries_stages(Program& program) {
  std::vector<Stage> stages;
  for (Stage& stage : program.stages) {
    kernels::Footprints reads = kernels::footprints(stage.sweep);
    for (const Assignment& temporary : std::exchange(stage.sweep.temporaries, {})) {
      program.arguments[temporary.array].kind = Argument::Kind::grid_temporary;
      stages.push_back(
          {stage.region.swept(kernels::cover(reads[temporary.array])), {{temporary}, {}, stage.sweep.scatters}});
    }
    stages.push_back(std::move(stage));
  }
  program.stages = std::move(stages);
}

// Outside the compute box nothing is computed, so the result there has to be 0.
void require_zero_to_stay(const Program& program) {
  for (const Stage& stage : program.stages) {
    if (stage.series) continue;
    kernels::NodeMap<Node> temporaries;
    const auto at_rest = [&](const Node& value) {
      return kernels::rewrite({&value, 1}, [&](const Node& node, std::vector<Node> operands) {
        if (node->op != kernels::Op::load)
          return is_pointwise(node->op) ? kernels::pointwise(node->op, std::move(operands)) : node;
        const kernels::GridArray& array = program.arrays[node->number];
        const auto temporary = temporaries.find(kernels::neighbour(static_cast<int>(node->number)));
        if (temporary != temporaries.end())
          return kernels::shifted({&temporary->second, 1}, kernels::shift_of(node), program.arrays)[0];
        return array.axes != 0 && !array.is_steady ? kernels::literal(0) : node;
      })[0];
    };
    for (const Assignment& temporary : stage.sweep.temporaries)
      temporaries.emplace(kernels::neighbour(temporary.array), at_rest(temporary.value));
    for (const Assignment& store : stage.sweep.stores) {
      if (at_rest(store.value).is(0)) continue;
      const int field = program.arguments[store.array].field;
      fail("a compute box needs equations that give 0 where all that they step is 0, but that for {} does not",
           field < 0 ? "a two-pass temporary" : "'" + program.fields[field].field->name + "'");
    }
  }
}

void pack_and_unpack(Program& program) {
  const auto codes_of = [&](std::int64_t array) -> const Codes* {
    if (array < 0 || program.arrays[array].packed_bits == 0) return nullptr;
    return &*program.fields[program.arguments[array].field].field->codes;
  };
  const auto unpacked = [&](const std::vector<Node>& values) {
    return kernels::replace_loads(values, [&](const Node& load) {
      return codes_of(load->number) ? codes_of(load->number)->decoded(load) : load;
    });
  };
  for (Invariant& invariant : program.invariants)
    invariant.assignment.value = unpacked({invariant.assignment.value})[0];
  for (Stage& stage : program.stages) {
    stage.sweep.set_values(unpacked(stage.sweep.values()));
    for (auto& [array, value] : stage.sweep.stores) {
      if (codes_of(array) != nullptr) value = codes_of(array)->encoded(value);
    }
  }
}

}  // namespace

void optimise(Program& program, const OperatorOptions& options) {
  if (options.cire_mingain < 1) fail("cire_mingain is at least 1, not {}", options.cire_mingain);
  if (resolve_optimisation(options.opt) != Optimisation::noop) join_stages(program);
  run_passes(program, options);
  if (options.temporaries == Temporaries::two_pass) give_temporaries_stages(program);
  if (options.compute_box) {
    if (!(*options.compute_box >= 0)) fail("the threshold of a compute box cannot be {}", *options.compute_box);
    if (!program.has_time()) fail("a compute box needs an operator that steps in time");
    require_zero_to_stay(program);
  }
  pack_and_unpack(program);
}

}  // namespace weft::stencils
