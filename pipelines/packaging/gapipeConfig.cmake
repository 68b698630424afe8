# CMake may find this file by way of a link, as /lib is to /usr/lib, with no include/ beside it.
get_filename_component(_gapipe_dir "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_gapipe_dir}/gapipeTargets.cmake")
unset(_gapipe_dir)
