#pragma once

// Sets, maps, data and parallel loops, for programs that need no forms.
#include <weft/base/error.hpp>
#include <weft/base/runtime.hpp>
#include <weft/base/threads.hpp>
#include <weft/op2/dat.hpp>
#include <weft/op2/device.hpp>
#include <weft/op2/kernel.hpp>
#include <weft/op2/map.hpp>
#include <weft/op2/mat.hpp>
#include <weft/op2/par_loop.hpp>
#include <weft/op2/partition.hpp>
#include <weft/op2/scheduling.hpp>
#include <weft/op2/set.hpp>
#include <weft/op2/sparsity.hpp>
#include <weft/op2/timing.hpp>
