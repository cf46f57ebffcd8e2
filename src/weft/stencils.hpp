#pragma once

// Finite differences on structured grids. The names are in weft::stencils, since forms have a Function too.
#include <weft/base/runtime.hpp>
#include <weft/io/grid_picture.hpp>
#include <weft/io/snapshot_files.hpp>
#include <weft/op2/scheduling.hpp>
#include <weft/stencils/coefficient.hpp>
#include <weft/stencils/operator.hpp>
