# What `cpack` makes: a tarball, and a .deb where Debian's tools are.
set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME gapipe-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "gapipe" CACHE STRING "The .deb's maintainer, as Name <address>")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
set(CPACK_PRE_BUILD_SCRIPTS ${here}/compress-pages.cmake)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES /\\.git/ ^${PROJECT_SOURCE_DIR}/build)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_PACKAGE_DESCRIPTION
"Small programs, chained by GNU Make, that turn topologies, conformers and QM
energies into a frcmod and a report. The package also holds the C library, the
manual and examples.
")
if(have_cuda)
  string(APPEND CPACK_PACKAGE_FILE_NAME -cuda)
  string(APPEND CPACK_PACKAGE_DESCRIPTION
         "\nIt uses an NVIDIA GPU where there is a driver, and the CPU elsewhere.")
else()
  string(APPEND CPACK_PACKAGE_DESCRIPTION "\nThis build is for the CPU alone.")
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS make)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, slurm-client")

# libnetcdf is loaded only when it is needed, so dpkg-shlibdeps cannot see it.
if(netcdf_abi)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libnetcdf${netcdf_abi})
endif()

# For packages that link to the library.
file(WRITE ${made}/shlibs "libgapipe ${library_abi} gapipe (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${made}/shlibs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
