# The Debian packages that `cpack` makes: one for each component of install.cmake.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ampflow authors" CACHE STRING "The packages' Maintainer, as Name <address>")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_docs.cmake)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME ampflow)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
if(MPI_FOUND)
  set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS openmpi-bin)
endif()
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "It shows when AMP worker tasks run out, who caused it, and which change
fixes it. This package has the program, its manual and its examples.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libampflow-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
string(JOIN ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS libcsv-dev libfmt-dev libhwloc-dev libhwy-dev libicu-dev
       libminizip-dev libtbb-dev libtomlplusplus-dev libxxhash-dev libzstd-dev pkgconf zlib1g-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SUGGESTS ampflow)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "This package has the headers, the static libraries and the CMake package,
with which another program can read traces and replay them.")

include(CPack)
