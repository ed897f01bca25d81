# refuses_to_compile(NAME TEXT MESSAGE): as a source of the layer ops, TEXT gives an error that matches MESSAGE.
function(refuses_to_compile name text message)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include \"ops/operator.hpp\"\nusing namespace voxql;\n${text}\n" @ONLY)
  add_test(NAME ${name} COMMAND_EXPAND_LISTS
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only ${name}.cpp
                   "-I$<JOIN:$<TARGET_PROPERTY:voxql_ops,INCLUDE_DIRECTORIES>,;-I>")
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${message}" TIMEOUT 120)
endfunction()

refuses_to_compile(upward_include [[#include "graph/graph.hpp"]] "error: '?graph/graph.hpp")
refuses_to_compile(operator_without_lowering
  [[const Operator op{.names = "op", .signature = "() -> mask", .topic = Topic::logic, .help = "Help."};]]
  "error: .*Lowering")
refuses_to_compile(operator_without_help
  [[const Operator op{.names = "op", .signature = "() -> mask", .topic = Topic::logic, .lower = noLaunches()};]]
  "error: .*Required")
# Outside a function, clang 14 leaves a consteval constructor that fails to the program's start.
refuses_to_compile(malformed_signature [[void use() { const Signature signature = "(a: maks) -> mask"; }]]
  "error: .*constant expression")
