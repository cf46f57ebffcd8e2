// Weft's side of the suite `stencils`. It times one problem under each of some schedules, or "default" or "tuned".
#include "measure.hpp"
#include "stencils/problem.hpp"

#include <weft/stencils.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <iostream>

using namespace weft::stencils;
using nlohmann::json;

namespace {

OperatorOptions options_of(const json& way) {
  if (way.is_string()) return {.autotune = way == "tuned"};
  OperatorOptions options{.cire_mingain = way.value("cire_mingain", 10),
                          .temporaries = static_cast<Temporaries>(way.value("temporaries", 0)),
                          .schedule = {way.value("time_tile", 0), way.value("block", std::vector<int>()),
                                       way.value("strip", 0), way.value("unroll", std::vector<int>())}};
  if (way.contains("passes")) options.passes = way["passes"].get<std::vector<std::string>>();
  if (way.contains("shuffles")) options.schedule.shuffles = way["shuffles"].get<bool>();
  if (way.contains("prefetch")) options.schedule.prefetch = way["prefetch"].get<bool>();
  options.schedule.row_piece = way.value("row_piece", 0);
  return options;
}

json measure(const BenchmarkProblem& problem, const json& way, int runs) {
  const Operator op(problem.equations, options_of(way));
  op.apply({.time_m = 0, .time_M = 1, .dt = 1});  // compiles, tunes, and touches every level
  std::vector<double> times(runs);
  for (double& seconds : times) {
    problem.reset();
    const weft::bench::Stopwatch clock;
    op.apply({.time_m = 0, .time_M = problem.steps - 1, .dt = 1});
    seconds = clock.seconds();
  }
  const Schedule used = op.schedule();
  double record = 0;
  for (const double value : problem.rec ? problem.rec->values() : std::vector<double>()) record += value * value;
  return {{"seconds", weft::bench::median(times)},
          {"norm", norm(problem.u)},
          {"record", std::sqrt(record)},
          {"flops", op.flops_per_point()},
          {"schedule",
           {{"time_tile", used.time_tile},
            {"block", used.block},
            {"strip", used.strip},
            {"unroll", used.unroll},
            {"shuffles", *used.shuffles},
            {"prefetch", *used.prefetch},
            {"row_piece", used.row_piece}}}};
}

}  // namespace

int main(int argc, char** argv) {
  const weft::Runtime runtime(argc, argv);
  const json settings = json::parse(argv[1]);
  const BenchmarkProblem problem(settings);
  json results = json::array();
  for (const json& way : settings["ways"]) results.push_back(measure(problem, way, settings["runs"]));
  if (runtime.rank() == 0) std::cout << results << '\n';
}
