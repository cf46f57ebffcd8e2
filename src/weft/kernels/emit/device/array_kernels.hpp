#pragma once

#include <weft/kernels/access.hpp>
#include <weft/kernels/scalar_type.hpp>

#include <string>

// The fixed kernels that go round loops on a device. Each is an entry point `run`, for blocks of so many threads.
namespace weft::kernels {

constexpr int array_kernel_threads = 128;

/// (int count, int dim, partials, total): block c folds column c of the doubles, of shape (count, dim), into total[c].
std::string emit_fold(ScalarType type, Access access);

// The others have a thread for each of `count` values, in rows of `dim`. Starts count values too.

/// (int64 count, int dim, rows, data, packed, int64 start): copies the listed rows.
std::string emit_pack(ScalarType type);

/// (int64 count, int dim, rows, data, packed, int64 start, firsts, sources): applies the packed rows
/// `sources[firsts[r]]` up to `sources[firsts[r + 1]]`, in that order, to the listed row r. With `rw` there is one more
/// parameter, the old packed values, and only values that differ from those are written.
std::string emit_unpack(ScalarType type, Access access);

/// (int64 count, data, int64 start): sets values to those that a reduction starts from.
std::string emit_neutral_fill(ScalarType type, Access access);

}  // namespace weft::kernels
