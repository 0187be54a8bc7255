# cmake -DNPM=... -P, in the folder that has package-lock.json.
execute_process(
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error
  RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "npm could not fetch uPlot and esbuild, which the report is built with; its reason is above. "
                      "The first build needs an npm registry: check the network, or name a mirror in "
                      "NPM_CONFIG_REGISTRY, and build again.")
endif()
