find_library(CMOCKA_LIBRARY cmocka REQUIRED)

function(add_unit_test source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE gapipe ${CMOCKA_LIBRARY} ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_unit_test(kernels/test_backends.c gapipe_gpu)
add_unit_test(kernels/test_breeding.c)
add_unit_test(kernels/test_cpu.c)
add_unit_test(fit/test_gram.c)
add_unit_test(engine/test_history.c)
add_unit_test(engine/test_kinds.c)
target_sources(test_kinds PRIVATE engine/toy_kinds.c) # the linker then leaves out lib/kinds.c
add_unit_test(engine/test_device_choice.c)
add_unit_test(kernels/test_random.c)
add_unit_test(kernels/test_shapes.c gapipe_gpu)
add_unit_test(base/test_text.c)
if(have_cuda)
  add_unit_test(kernels/test_curand.cu)
  set_target_properties(test_curand PROPERTIES CUDA_ARCHITECTURES 75-virtual) # host code only
endif()

# Lets the pipeline tests reach lib/chem.
add_executable(prmtop_probe chem/prmtop_probe.c)
set_target_properties(prmtop_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(prmtop_probe PRIVATE gapipe)

add_executable(read_conformers chem/read_conformers.c)
set_target_properties(read_conformers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(read_conformers PRIVATE gapipe)

# Lets them review amplitudes of their own choosing.
add_executable(review_probe torsion/review_probe.c)
set_target_properties(review_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(review_probe PRIVATE gapipe)

# The public library, from outside. The example is here for the compiler's and linter's warnings.
foreach(source public/library_probe.c ../pipelines/examples/library/fit.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE gapipe_public)
endforeach()

add_subdirectory(fuzz)

add_library(set_locale MODULE io/set_locale.c)
target_compile_options(set_locale PRIVATE -fno-sanitize=all) # it loads before their runtime
target_link_options(set_locale PRIVATE -fno-sanitize=all)
set_target_properties(set_locale PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
