# Fetches the pinned uPlot and esbuild into the build folder, and turns the pages' scripts into C++ strings.
find_program(NPM npm)
if(NOT NPM)
  message(FATAL_ERROR "The build needs npm, to fetch uPlot for the report. On Debian: apt-get install npm")
endif()
set(npm_files package.json package-lock.json)
list(TRANSFORM npm_files PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(
  OUTPUT node_modules/.package-lock.json
  COMMAND ${CMAKE_COMMAND} -E copy ${npm_files} .
  COMMAND ${CMAKE_COMMAND} -DNPM=${NPM} -P ${CMAKE_CURRENT_SOURCE_DIR}/fetch.cmake
  DEPENDS ${npm_files}
  COMMENT "Fetching uPlot"
  VERBATIM)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB page_sources CONFIGURE_DEPENDS *.js *.css)
add_custom_command(
  OUTPUT assets.cc
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${CMAKE_CURRENT_BINARY_DIR}/node_modules
          node_modules/.bin/esbuild ${here}/report.js ${here}/study.js ${here}/page.css
          --bundle --minify --target=es2020 --legal-comments=none --log-level=warning --outdir=.
  COMMAND ${CMAKE_COMMAND} -P ${here}/embed.cmake
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/node_modules/.package-lock.json ${page_sources} embed.cmake
  COMMENT "Bundling the pages"
  VERBATIM)

add_library(ampflow_page STATIC ${CMAKE_CURRENT_BINARY_DIR}/assets.cc)
target_include_directories(ampflow_page PUBLIC ${PROJECT_SOURCE_DIR})
