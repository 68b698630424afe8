add_library(gapipe_cpu STATIC cpu/backend.c cpu/pool.c cpu/ranking.c cpu/scorer.c cpu/simd.c
                              cpu/simd_kernels.c)
target_link_libraries(gapipe_cpu PUBLIC Threads::Threads m)

function(add_instruction_set name)
  add_library(gapipe_${name} OBJECT cpu/simd_kernels.c)
  target_compile_definitions(gapipe_${name} PRIVATE GA_FOR_${name})
  target_compile_options(gapipe_${name} PRIVATE ${ARGN})
  target_sources(gapipe_cpu PRIVATE $<TARGET_OBJECTS:gapipe_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(AVX2 -mavx2 -mfma)
  add_instruction_set(AVX512 -mavx512f -mfma)
endif()

if(have_cuda)
  add_library(gapipe_gpu STATIC cuda/whole_population.cu cuda/scorer.cu cuda/backend.cu
                                cuda/constraints.cu cuda/offspring.cu cuda/survival.cu)
else()
  add_library(gapipe_gpu STATIC cuda/absent.c)
endif()
