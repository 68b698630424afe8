cmake_minimum_required(VERSION 3.22)
project(gapipe VERSION 0.1.0 LANGUAGES C)

set(GAPIPE_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO where nvcc is found")
option(GAPIPE_WERROR "Treat warnings as errors" OFF)
option(GAPIPE_TESTS "Build the unit tests, which need cmocka" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The same objects go into the tools and into shared libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

# A build is laid out like an installation, and either can be moved: ga-run finds the Makefile, the
# Makefile the executables, and those the CUDA back end, by relative paths.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(private_library_dir lib/gapipe)

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
# Static where possible: compute nodes often lack libyaml.
find_library(YAML_LIBRARY NAMES libyaml.a yaml REQUIRED)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(GA_VERSION="${PROJECT_VERSION}" $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

# Every back end must round alike, so no compiler may fuse a multiply and an add on its own.
set(c_options -ffp-contract=off -fno-math-errno -Wall -Wextra -Wconversion -Wshadow)
set(cuda_options --fmad=false -Xcompiler=-ffp-contract=off,-Wall,-Wextra)
if(GAPIPE_WERROR)
  list(APPEND c_options -Werror)
  list(APPEND cuda_options --Werror=all-warnings -Xcompiler=-Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_options}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")

include(kernels/cuda/toolkit.cmake)
add_subdirectory(kernels)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS lib/*.c)
add_library(gapipe STATIC ${library_sources})
target_include_directories(gapipe SYSTEM PRIVATE ${YAML_INCLUDE_DIR})
target_link_libraries(gapipe PUBLIC gapipe_cpu gapipe_gpu ZLIB::ZLIB PRIVATE ${YAML_LIBRARY})

# Only the header is needed: libnetcdf is loaded when a NetCDF file is read.
find_path(NETCDF_INCLUDE_DIR netcdf.h)
if(NETCDF_INCLUDE_DIR)
  set_source_files_properties(lib/conformers/netcdf.c PROPERTIES COMPILE_DEFINITIONS GA_HAVE_NETCDF
                              COMPILE_OPTIONS -idirafter${NETCDF_INCLUDE_DIR})
  target_link_libraries(gapipe PRIVATE ${CMAKE_DL_LIBS})
else()
  message(STATUS "No netcdf.h (libnetcdf-dev): this build will not read NetCDF coordinates")
endif()

# For a target that is installed in `folder`.
function(find_cuda_from folder target)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  if(have_cuda)
    file(RELATIVE_PATH way /${folder} /${private_library_dir})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/${way})
  endif()
endfunction()

add_library(gapipe_cli STATIC tools/cli.c tools/progress.c tools/stop.c)
target_link_libraries(gapipe_cli PUBLIC gapipe)
# A tool is tools/NAME.c, with any further sources in tools/NAME/.
file(GLOB tool_sources CONFIGURE_DEPENDS tools/ga-*.c)
foreach(source ${tool_sources})
  get_filename_component(tool ${source} NAME_WE)
  file(GLOB parts CONFIGURE_DEPENDS tools/${tool}/*.c)
  add_executable(${tool} ${source} ${parts})
  target_link_libraries(${tool} PRIVATE gapipe_cli)
  find_cuda_from(bin ${tool})
endforeach()

configure_file(pipelines/ga.mk share/gapipe/ga.mk COPYONLY)
file(GLOB slurm_files CONFIGURE_DEPENDS pipelines/slurm/*)
foreach(file ${slurm_files})
  get_filename_component(name ${file} NAME)
  if(name STREQUAL "ga-slurm")
    configure_file(${file} bin/${name} COPYONLY)
  else()
    configure_file(${file} share/gapipe/slurm/${name} COPYONLY)
  endif()
endforeach()

if(GAPIPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
