# A project that takes dbmf in as a subdirectory.
cmake_minimum_required(VERSION 3.21)
project(embedding C)

add_subdirectory("${DBMF_SOURCE}" dbmf EXCLUDE_FROM_ALL)
foreach(library dbmf shared)
  add_executable(replay_${library} "${DBMF_SOURCE}/examples/c/replay.c")
  target_link_libraries(replay_${library} PRIVATE dbmf::${library})
endforeach()
