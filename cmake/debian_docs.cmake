# CPack runs this on the staged files, to add what Debian expects of a package's documents.
set(program ${CPACK_TEMPORARY_DIRECTORY}/program/usr/share)
set(docs ${program}/doc/ampflow)

file(READ ${docs}/LICENSE copyright)
file(READ ${docs}/LICENSE.uPlot licence)
string(APPEND copyright "\n\nThe program and its reports contain uPlot:\n\n${licence}")
foreach(package libcli11-dev libfast-float-dev nlohmann-json3-dev)
  file(READ /usr/share/doc/${package}/copyright licence)
  string(APPEND copyright "\n\nThe headers of ${package} are compiled in:\n\n${licence}")
endforeach()

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
set(changelog "ampflow (${CPACK_PACKAGE_VERSION}) stable; urgency=medium

  * See /usr/share/doc/ampflow/CHANGELOG.md.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}
")

foreach(folder ${docs} ${CPACK_TEMPORARY_DIRECTORY}/library/usr/share/doc/libampflow-dev)
  file(WRITE ${folder}/copyright "${copyright}")
  file(WRITE ${folder}/changelog "${changelog}")
  execute_process(COMMAND gzip -9n ${folder}/changelog COMMAND_ERROR_IS_FATAL ANY)
endforeach()
execute_process(COMMAND gzip -9n ${program}/man/man1/ampflow.1 COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)  # any umask
