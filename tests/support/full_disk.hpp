#pragma once

#include <weft/base/communicator.hpp>

#include <sys/resource.h>

#include <csignal>

namespace weft::test {

/// Makes writes past a few bytes fail on one rank until the end of the scope, as on a full disk.
class FullDisk {
 public:
  explicit FullDisk(int rank = world().size() - 1, rlim_t bytes = 300) {
    getrlimit(RLIMIT_FSIZE, &previous_limit_);
    const rlimit limit{bytes, previous_limit_.rlim_max};
    if (world().rank() == rank) setrlimit(RLIMIT_FSIZE, &limit);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &previous_limit_);
    std::signal(SIGXFSZ, previous_handler_);
  }

 private:
  rlimit previous_limit_{};
  sighandler_t previous_handler_ = std::signal(SIGXFSZ, SIG_IGN);
};

}  // namespace weft::test
