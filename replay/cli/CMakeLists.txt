file(GLOB cli_sources CONFIGURE_DEPENDS *.cc)
add_executable(ampflow ${cli_sources})
target_link_libraries(ampflow PRIVATE ampflow_study ampflow_suite CLI11::CLI11)
target_compile_definitions(ampflow PRIVATE AMPFLOW_VERSION="${PROJECT_VERSION}")
if(NOT AMPFLOW_SANITIZE)  # they bring allocators of their own
  find_package(mimalloc REQUIRED)
  target_link_libraries(ampflow PRIVATE mimalloc)
  target_compile_definitions(ampflow PRIVATE AMPFLOW_MIMALLOC)
endif()

add_custom_command(
  OUTPUT ampflow.1 ampflow.bash
  COMMAND ampflow --man > ampflow.1
  COMMAND ampflow --completion > ampflow.bash
  DEPENDS ampflow
  COMMENT "Writing the man page and the completion")
add_custom_target(ampflow_manual ALL DEPENDS ampflow.1 ampflow.bash)
