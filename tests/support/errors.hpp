#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <string_view>

namespace weft::test {

/// Succeeds if `action` throws a weft::Error whose message holds every one of `fragments`.
testing::AssertionResult throws(const std::function<void()>& action, std::initializer_list<std::string_view> fragments);

}  // namespace weft::test

/// EXPECT_ERROR(ds(99), "99", "valid tags"). A statement with a bare comma needs parentheses.
#define EXPECT_ERROR(statement, ...) EXPECT_TRUE(weft::test::throws([&] { (void)(statement); }, {__VA_ARGS__}))
