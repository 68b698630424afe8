cmake_minimum_required(VERSION 3.22)
project(fit LANGUAGES C)

find_package(gapipe 0.1 REQUIRED)
add_executable(fit fit.c)
target_link_libraries(fit PRIVATE gapipe::gapipe)
