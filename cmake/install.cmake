# What `cmake --install` copies, in two components: the program, and the libraries for other projects.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
if(CMAKE_PREFIX_PATH)  # the loader does not look there by itself
  set_target_properties(ampflow PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS ampflow)
install(FILES ${PROJECT_BINARY_DIR}/replay/cli/ampflow.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/replay/cli/ampflow.bash RENAME ampflow
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(FILES ${PROJECT_BINARY_DIR}/replay/report/page/node_modules/uplot/LICENSE TYPE DOC RENAME LICENSE.uPlot)
install(DIRECTORY docs TYPE DOC)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/ampflow)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ampflow)
foreach(name core scratch hashmap numa traces engine analysis)
  set_target_properties(ampflow_${name} PROPERTIES EXPORT_NAME ${name})
  # The linker may choose a user's copy of an inline function over ours, so theirs must round alike.
  target_compile_options(ampflow_${name} INTERFACE $<INSTALL_INTERFACE:${exact_arithmetic}>)
  target_compile_features(ampflow_${name} INTERFACE cxx_std_20)
  install(TARGETS ampflow_${name} EXPORT ampflow-targets INCLUDES DESTINATION ${header_folder})
endforeach()
foreach(folder bynet_merge core hashmap numa traces replay/engine replay/analysis)
  install(DIRECTORY ${folder}/ DESTINATION ${header_folder}/${folder} FILES_MATCHING PATTERN *.h)
endforeach()
install(EXPORT ampflow-targets NAMESPACE ampflow:: DESTINATION ${config_folder})
write_basic_package_version_file(ampflow-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/ampflow-config.cmake cmake/dependencies.cmake
              ${PROJECT_BINARY_DIR}/ampflow-config-version.cmake DESTINATION ${config_folder})
