# The loadable extension. It holds its own copy of the library, and reaches SQLite through the table of functions
# that the host hands it, so it needs only SQLite's headers.

add_library(dbmf_sqlite MODULE
  extension.c
  base/key.c base/memory.c base/problem.c base/settings.c
  storage/checkpoint.c storage/log.c storage/operation.c storage/pending.c storage/replay.c storage/replica.c
  storage/shadow.c storage/store.c storage/watch.c
  sql/answer.c sql/commands.c sql/declaration.c sql/function.c sql/link.c sql/queries.c sql/reading.c
  sql/recommending.c sql/table.c sql/writing.c)
set_target_properties(dbmf_sqlite PROPERTIES PREFIX "" C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_include_directories(dbmf_sqlite PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}" ${SQLite3_INCLUDE_DIRS})
target_compile_options(dbmf_sqlite PRIVATE -Wall -Wextra)
target_link_libraries(dbmf_sqlite PRIVATE dbmf::static)
# nodelete: SQLite unloads an extension whose start failed, but keeps the functions that it had registered by then.
target_link_options(dbmf_sqlite PRIVATE
  LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--as-needed LINKER:-z,noexecstack LINKER:-z,nodelete)

if(DBMF_INSTALL)
  install(TARGETS dbmf_sqlite LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
