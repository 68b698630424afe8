file(GLOB_RECURSE cpu_sources CONFIGURE_DEPENDS cpu/*.c)
add_library(gapipe_cpu STATIC ${cpu_sources})
target_link_libraries(gapipe_cpu PUBLIC Threads::Threads m)

# Lets loops with choices vectorise. It changes no value.
set_source_files_properties(cpu/spot_lanes.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

# Unrolled networks take minutes to instrument. tests/kernels/test_cpu.c checks their bounds instead.
set_source_files_properties(cpu/lane_sort.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=address,undefined)
# UBSan takes minutes on the minimiser too, and AddressSanitizer does not.
set_source_files_properties(cpu/relax_lanes.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=undefined)

function(add_instruction_set name)
  add_library(gapipe_${name} OBJECT cpu/bucket_sum.c cpu/lane_breed.c cpu/lane_sort.c
                                    cpu/relax_lanes.c cpu/simd_kernels.c cpu/spot_lanes.c)
  target_compile_definitions(gapipe_${name} PRIVATE GA_FOR_${name})
  target_compile_options(gapipe_${name} PRIVATE ${ARGN})
  target_sources(gapipe_cpu PRIVATE $<TARGET_OBJECTS:gapipe_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(AVX2 -mavx2 -mfma)
  add_instruction_set(AVX512 -mavx512f -mfma)
endif()

if(have_cuda)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS cuda/*.cu)
  # Shared, because it is many times the size of a tool. It holds its own CUDA runtime.
  add_library(gapipe_gpu SHARED ${cuda_sources})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/cuda/exports.map)
  target_link_options(gapipe_gpu PRIVATE LINKER:--version-script=${exports},--no-undefined)
  # Loading libstdc++ would add half to the time that a tool takes to start.
  include(CheckLinkerFlag)
  check_linker_flag(CXX "-static-libstdc++;-static-libgcc" HAVE_STATIC_LIBSTDCXX)
  if(HAVE_STATIC_LIBSTDCXX)
    target_link_options(gapipe_gpu PRIVATE -static-libstdc++ -static-libgcc)
  endif()
  set_target_properties(gapipe_gpu PROPERTIES
    OUTPUT_NAME gapipe-cuda
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${private_library_dir}
    LINK_DEPENDS ${exports}
    BUILD_WITH_INSTALL_RPATH ON)
  target_compile_definitions(gapipe_gpu PUBLIC GA_HAVE_CUDA)
else()
  add_library(gapipe_gpu STATIC cuda/absent.c)
endif()
