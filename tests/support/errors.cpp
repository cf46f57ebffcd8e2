#include "support/errors.hpp"

#include <weft/base/error.hpp>

namespace weft::test {

testing::AssertionResult throws(const std::function<void()>& action,
                                std::initializer_list<std::string_view> fragments) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    for (const auto fragment : fragments) {
      if (message.find(fragment) == std::string_view::npos) {
        return testing::AssertionFailure() << "'" << fragment << "' is missing from: " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace weft::test
