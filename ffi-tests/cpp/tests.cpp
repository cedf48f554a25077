// One translation unit, since the standard headers take most of the time to compile.
#include "check.hpp"
#include "model.hpp"
#include "safety.hpp"
#include "scorer.hpp"

int main() {
  for (const auto test : tests) test();
  std::cout << tests.size() << " tests passed\n";
}
