# `cpack` in the build folder makes one Debian package of everything.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gfxmc authors <gfxmc@localhost>" CACHE STRING "The maintainer that the package names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "assembler, disassembler and linker for AMD GPUs")
set(CPACK_PACKAGE_DESCRIPTION "The gfxmc command and its C library, with headers. They cover GCN, CDNA and
RDNA processors, and need neither LLVM nor ROCm.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/deb-layout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libelf-dev) # for linking libgfxmc.a
include(CPack)
