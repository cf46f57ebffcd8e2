#include <weft/kernels/jit/compiler.hpp>

#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/read_file.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sstream>

namespace weft::kernels {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_message_size = 4000;

struct WorkDirectory {
  WorkDirectory() {
    const char* chosen = std::getenv("TMPDIR");
    const fs::path parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    std::string name = parent / "weft-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      fail("cannot compile a kernel in '{}': {}. Set TMPDIR to a writable directory", parent.string(),
           std::strerror(errno));
    }
    path = name;
  }
  WorkDirectory(const WorkDirectory&) = delete;
  WorkDirectory& operator=(const WorkDirectory&) = delete;
  ~WorkDirectory() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

// No shell is involved, so paths may hold any character. Returns whether the program succeeded.
bool run(std::vector<std::string> words, const fs::path& log) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t k = 0; k < words.size(); ++k) arguments[k] = words[k].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    fail(
        "cannot start the C compiler '{}' for a kernel that is not in the cache: {}. Install it, or name another in "
        "WEFT_CC",
        words[0], std::strerror(error));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

}  // namespace

std::vector<std::string> compiler_command(const Target& target) {
  const char* compiler = std::getenv("WEFT_CC");
  const char* extra_flags = std::getenv("WEFT_CFLAGS");
  std::vector<std::string> command{compiler != nullptr && *compiler != '\0' ? compiler : configured_compiler()};
  // The code is vectorised already. There is no -ffast-math: the passes reassociate on purpose, and NaN must stay
  // visible. Without the limits, GCC would spend most of its time on searches that gain nothing in such code: for three
  // or four shuffles to combine, and for earlier loads and stores of one address.
  std::istringstream flags(
      fmt::format("-O2 -fno-tree-vectorize -fno-math-errno -ffp-contract=fast --param=max-combine-insns=2 "
                  "--param=sccvn-max-alias-queries-per-access=20 --param=dse-max-alias-queries-per-store=4 "
                  "--param=max-gcse-memory=0 --param=max-cselib-memory-locations=10 --param=max-cse-insns=100 -fPIC "
                  "-shared -pipe {} {}",
                  target.flag, extra_flags != nullptr ? extra_flags : ""));
  for (std::string flag; flags >> flag;) command.push_back(flag);
  return command;
}

std::string compile(const std::vector<std::string>& command, const std::string& source) {
  const WorkDirectory work;
  const fs::path input = work.path / "kernel.c", output = work.path / "kernel.so", log = work.path / "log";
  Draft(input, [&](std::ostream& file) { file << source; }).publish_unforced();
  std::vector<std::string> words = command;
  words.insert(words.end(), {input, "-o", output, "-lm"});
  if (!run(words, log) || !fs::exists(output)) {
    fail("the C compiler '{}' failed on a generated kernel:\n{}", command[0],
         read_file(log).substr(0, max_message_size));
  }
  return read_file(output);
}

}  // namespace weft::kernels
