# AddressSanitizer, with its leak check, and UBSan, on all the C. tests/sanitize.sh builds with this.
option(GAPIPE_SANITIZE "Build with AddressSanitizer and UBSan; with clang, the fuzzer too" OFF)
if(GAPIPE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
  set(options ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1 -UNDEBUG)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:${options}>")
  add_link_options(${sanitizers})
endif()
