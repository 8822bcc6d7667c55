#include "runtime/handles.hpp"

#include <gtest/gtest.h>

namespace roofcast::runtime {
namespace {

TEST(Handles, AStaleOneIsRefusedUntilItIsUsedAgain) {
  Handles<int> handles;
  int *first = &handles.take(), *second = &handles.take();
  EXPECT_NE(first, second);
  handles.give_back(first);
  EXPECT_THROW(handles.at(first), Refusal);
  EXPECT_THROW(handles.give_back(first), Refusal);
  EXPECT_EQ(&handles.at(second), second);
  EXPECT_EQ(&handles.take(), first);
}

}  // namespace
}  // namespace roofcast::runtime
