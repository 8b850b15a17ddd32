# What `cmake --install` copies. The components `command` and `library` hold what a program needs to run.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gfxmc)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)

# The file finds the prefix from its own place, so an installation can be moved.
function(gfxmc_install_pkg_config name summary private_libraries)
  file(RELATIVE_PATH prefix_to_headers ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH prefix_to_libraries ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
    OUTPUT_VARIABLE pc_to_prefix)
  configure_file(${packaging}/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS gfxmc-core EXPORT gfxmc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
gfxmc_install_pkg_config(gfxmc-core "One AMD GPU instruction between text and bytes" "")
install(EXPORT gfxmc NAMESPACE gfxmc:: FILE gfxmc-targets.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(gfxmc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${packaging}/gfxmc-config.cmake ${PROJECT_BINARY_DIR}/gfxmc-config-version.cmake
  DESTINATION ${cmake_folder})
if(GFXMC_CORE_ONLY)
  install(FILES include/gfxmc/core.h include/gfxmc/version.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gfxmc)
  return()
endif()

install(TARGETS gfxmc gfxmc-shared gfxmc-static EXPORT gfxmc
  RUNTIME COMPONENT command
  LIBRARY COMPONENT library NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/gfxmc TYPE INCLUDE)
install(FILES cmake/gfxmc-kernel.cmake DESTINATION ${cmake_folder})
gfxmc_install_pkg_config(gfxmc ${PROJECT_DESCRIPTION} "-lelf -pthread")

set(described ${PROJECT_BINARY_DIR}/described)
add_custom_command(
  OUTPUT ${described}/man1/gfxmc.1
  COMMAND ${CMAKE_COMMAND} "-DGFXMC=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:gfxmc>" -DTEMPLATES=${packaging}
    -DOUTPUT=${described} -P ${PROJECT_SOURCE_DIR}/cmake/describe-command.cmake
  DEPENDS gfxmc cmake/describe-command.cmake packaging/gfxmc.1.in packaging/completion.bash packaging/completion.zsh
  VERBATIM)
add_custom_target(gfxmc-manual ALL DEPENDS ${described}/man1/gfxmc.1)
install(DIRECTORY ${described}/bin/ TYPE BIN COMPONENT manual)
install(DIRECTORY ${described}/man1 TYPE MAN COMPONENT manual)
install(DIRECTORY ${described}/bash/ DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT manual)
install(DIRECTORY ${described}/zsh/ DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT manual)
install(FILES README.md CHANGELOG.md LICENSE packaging/NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT manual)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT manual PATTERN __pycache__ EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/deb.cmake)
endif()
