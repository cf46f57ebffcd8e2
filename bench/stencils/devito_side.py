"""Devito's side of the suite `stencils`: the problems of weft.cpp, at `advanced` with autotuned blocks."""

import json
import statistics
import sys
from pathlib import Path

import devito
import numpy
from devito import Eq, Function, Grid, Operator, SparseTimeFunction, TimeFunction, sin, solve


def waves(shape, mean, height, phase):
    product = numpy.ones(())
    for axis, count in enumerate(shape):
        i = numpy.arange(count)
        factor = 0.7 * numpy.sin(0.05 * i + phase + axis) + 0.3 * numpy.cos(1.3 * i + phase)
        product = numpy.multiply.outer(product, factor)
    return mean + height * product


class Problem:
    def __init__(self, case):
        self.model, self.steps, shape = case["model"], case["steps"], tuple(case["shape"])
        extent = [h * (n - 1) for h, n in zip(case["spacing"], shape)]
        self.grid = Grid(shape, extent, dtype=numpy.float32 if case["bits"] == 32 else numpy.float64)
        self.is_wave = self.model in ("acoustic", "shot")
        self.u = TimeFunction(name="u", grid=self.grid, time_order=1 + self.is_wave, space_order=case["order"])
        self.start = waves(shape, 0, 1, 0).astype(self.grid.dtype)
        self.coefficients, self.rec = 0, None
        self.equations = getattr(self, self.model)(case)

    def coefficient(self, name, mean, height):
        self.coefficients += 1
        function = Function(name=name, grid=self.grid, space_order=1)
        function.data[:] = waves(self.grid.shape, mean, height, self.coefficients + 1)
        return function

    def dydy(self, case, more=0):
        f = self.coefficient("f", 0.8, 0.02)
        return [Eq(self.u.forward, f**2 * sin(f) * (self.u.dy.dy + more))]

    def dydy_dxdx(self, case):
        return self.dydy(case, self.u.dx.dx)

    def heat(self, case):
        return [Eq(self.u.forward, solve(self.u.dt - 0.1 * self.u.laplace, self.u.forward))]

    def box(self, case):
        u, radius = self.u, case["order"] // 2
        (t, x, y), side = u.indices, 2 * radius + 1
        count = side * side
        weights = [(count + k) / (count * (1.5 * count - 0.5)) for k in range(count)]
        terms = (w * u[t, x + k // side - radius, y + k % side - radius] for k, w in enumerate(weights))
        return [Eq(u.forward, sum(terms))]

    def acoustic(self, case):
        u, m = self.u, self.coefficient("m", 0.3, 0.1)
        return [Eq(u.forward, solve(m * u.dt2 - u.laplace, u.forward))]

    def shot(self, case):
        u, m, damp = self.u, self.coefficient("m", 0.3, 0.1), self.coefficient("damp", 0.002, 0.002)
        src, self.rec = (
            SparseTimeFunction(name=name, grid=self.grid, npoint=len(at), nt=self.steps, coordinates=numpy.array(at))
            for name, at in (("src", [case["source"]]), ("rec", case["receivers"]))
        )
        src.data[:, 0] = 100 * numpy.sin(0.3 * numpy.arange(self.steps))
        step = Eq(u.forward, solve(m * u.dt2 - u.laplace + damp * u.dt, u.forward))
        return [step, src.inject(u.forward, src * self.grid.stepping_dim.spacing**2 / m), self.rec.interpolate(u)]

    def run(self, operator, **arguments):
        """The time that Devito's own timers give, which leave Python and the autotuner out."""
        self.u.data[0] = self.u.data[-1] = self.start
        if any(parameter.name == "dt" for parameter in operator.parameters):
            arguments["dt"] = 1
        summary = operator.apply(time_m=0, time_M=self.steps - 1, **arguments)
        return sum(section.time for section in summary.values())


def length(values):
    return float(numpy.sqrt(sum(numpy.square(part, dtype=float).sum() for part in numpy.asarray(values))))


def make_operator(problem, settings):
    return Operator(problem.equations, opt=("advanced", dict(settings["options"])), platform=settings["platform"])


def tune(problem):
    """Devito blocks the innermost loop only on request, and without that a 2D grid not at all. On AMD's processors it
    uses AVX-512 only if it is told that they are Intel's."""
    native = devito.configuration["platform"].name
    platforms = ["skx", native] if "avx512f" in Path("/proc/cpuinfo").read_text() else [native]
    trials = []
    for options in [{}] if problem.grid.dim == 3 else [{}, {"blockinner": True}]:
        settings = {"options": options, "platform": platforms[0]}
        operator = make_operator(problem, settings)
        problem.u.data[:] = problem.start
        seconds = problem.run(operator, autotune=("aggressive", "destructive"))
        tuned = operator._state["autotuning"][-1].get("tuned", {})
        trials.append((seconds, dict(settings, blocks={name: int(size) for name, size in tuned.items()})))
    seconds, best = min(trials, key=lambda trial: trial[0])
    trials = [(seconds, best)]
    for other in (dict(best, platform=platform) for platform in platforms[1:]):
        trials.append((problem.run(make_operator(problem, other), **best["blocks"]), other))
    return min(trials, key=lambda trial: trial[0])[1]


def measure(case):
    devito.configuration["log-level"] = "ERROR"
    problem = Problem(case)
    settings = case.get("settings") or tune(problem)
    operator = make_operator(problem, settings)
    times = [problem.run(operator, **settings["blocks"]) for _ in range(case["runs"])]
    return {
        "seconds": statistics.median(times),
        "norm": length(problem.u.data[problem.steps % problem.u.time_size]),
        "record": length(problem.rec.data) if problem.rec is not None else 0,
        "settings": settings,
    }


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
