# Run by cpack on the files that it is about to pack. Debian wants man pages compressed.
if(CPACK_GENERATOR STREQUAL DEB)
  file(GLOB pages ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share/man/man1/*.1)
  if(pages)
    execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()
