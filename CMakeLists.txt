cmake_minimum_required(VERSION 3.21)

file(STRINGS "${CMAKE_CURRENT_SOURCE_DIR}/Cargo.toml" version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(dbmf VERSION ${version} LANGUAGES C
        DESCRIPTION "Keeps a Boolean matrix factorization current while the data changes")

option(DBMF_STD "Use Rust's standard library; without it, dbmf needs only libc" ON)
option(DBMF_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
set(DBMF_RUST_TARGET "" CACHE STRING "Rust's target triple, when cross-compiling")
set(DBMF_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/libraries.cmake)
if(DBMF_INSTALL)
  include(cmake/install.cmake)
endif()

set(DBMF_SQLITE AUTO CACHE STRING "Build the SQLite extension: ON, OFF, or AUTO for where SQLite's headers are found")
if(NOT DBMF_SQLITE STREQUAL "AUTO")
  if(DBMF_SQLITE)
    find_package(SQLite3 3.38 REQUIRED)
    add_subdirectory(hosts/sqlite)
  endif()
elseif(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
  find_package(SQLite3 3.38)
  if(SQLite3_FOUND)
    add_subdirectory(hosts/sqlite)
  endif()
endif()
