# Builds the Rust code once, seals it into one object, and makes both libraries from that object.

if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  message(FATAL_ERROR "dbmf's CMake build needs an ELF platform, such as Linux. docs/c.md shows how to build with cargo alone.")
endif()
find_program(DBMF_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)
if(CMAKE_CROSSCOMPILING AND NOT DBMF_RUST_TARGET)
  message(FATAL_ERROR "To cross-compile dbmf, set DBMF_RUST_TARGET to Rust's name for the target.")
endif()
# Sealing needs GNU ld, and with Clang CMAKE_LINKER may be another.
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-prog-name=ld.bfd
  OUTPUT_VARIABLE gnu_ld OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(DBMF_GNU_LD "${gnu_ld}" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

# Each variant has its own folder, or a switch back to one would find an archive that looks older than its object.
set(cargo_flags --config profile.release.lto=true --config profile.release.codegen-units=1)
if(DBMF_STD)
  set(cargo_dir "${DBMF_CARGO_DIR}/std")
  list(APPEND cargo_flags --features ffi --config "profile.release.panic='unwind'")
  set(system_libraries pthread ${CMAKE_DL_LIBS} m)
else()
  set(cargo_dir "${DBMF_CARGO_DIR}/libc")
  list(APPEND cargo_flags --no-default-features --features ffi-libc --config "profile.release.panic='abort'")
  set(system_libraries "")
endif()
if(DBMF_RUST_TARGET)
  list(APPEND cargo_flags --target "${DBMF_RUST_TARGET}")
endif()

# Cargo knows what is out of date, so it runs on every build; it leaves a current archive untouched.
cmake_path(APPEND cargo_dir ${DBMF_RUST_TARGET} release libdbmf.a OUTPUT_VARIABLE archive)
add_custom_target(dbmf_cargo
  COMMAND "${DBMF_CARGO}" rustc --package dbmf --lib --crate-type staticlib --release --locked
          --target-dir "${cargo_dir}" ${cargo_flags}
  BYPRODUCTS "${archive}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

set(sealed "${PROJECT_BINARY_DIR}/dbmf.o")
set(header "${PROJECT_SOURCE_DIR}/include/dbmf.h")
add_custom_command(OUTPUT "${sealed}"
  COMMAND "${CMAKE_COMMAND}" "-DLINKER=${DBMF_GNU_LD}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DHEADER=${header}"
          "-DARCHIVE=${archive}" "-DOUTPUT=${sealed}" -P "${CMAKE_CURRENT_LIST_DIR}/seal.cmake"
  DEPENDS dbmf_cargo "${archive}" "${header}" "${CMAKE_CURRENT_LIST_DIR}/seal.cmake"
  VERBATIM)
# One owner for the command above, so that a parallel build does not run it twice at once.
add_custom_target(dbmf_sealed DEPENDS "${sealed}")

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(dbmf_${kind} ${type} "${sealed}")
  add_library(dbmf::${kind} ALIAS dbmf_${kind})
  add_dependencies(dbmf_${kind} dbmf_sealed)
  set_target_properties(dbmf_${kind} PROPERTIES OUTPUT_NAME dbmf EXPORT_NAME ${kind} LINKER_LANGUAGE C)
  target_include_directories(dbmf_${kind} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_link_libraries(dbmf_${kind} PRIVATE ${system_libraries})
endforeach()
# The ABI only grows, so the SONAME stays.
set_target_properties(dbmf_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_options(dbmf_shared PRIVATE LINKER:--as-needed LINKER:--gc-sections LINKER:-z,noexecstack)

add_library(dbmf INTERFACE)
add_library(dbmf::dbmf ALIAS dbmf)
if(BUILD_SHARED_LIBS)
  target_link_libraries(dbmf INTERFACE dbmf_shared)
else()
  target_link_libraries(dbmf INTERFACE dbmf_static)
endif()
