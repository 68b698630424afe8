# Every build of the tests compiles the targets, so that they keep up with the library.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.c)
add_library(fuzz_targets OBJECT ${fuzz_sources})
if(NOT GAPIPE_SANITIZE OR NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  return()
endif()

# libFuzzer steers by the branches and comparisons of lib/. What only computes or draws parses
# nothing, and would just be slowed.
list(FILTER library_sources EXCLUDE REGEX "/lib/(fit/(solver|statistics)|io/html|torsion/report)/|/page[.]c$")
set_property(SOURCE ${library_sources} TARGET_DIRECTORY gapipe APPEND
             PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

add_executable(fuzzer)
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fuzzer PRIVATE fuzz_targets gapipe -fsanitize=fuzzer)
