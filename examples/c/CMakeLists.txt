cmake_minimum_required(VERSION 3.21)
project(replay C)

find_package(dbmf REQUIRED)
add_executable(replay replay.c)
target_link_libraries(replay PRIVATE dbmf::dbmf)
