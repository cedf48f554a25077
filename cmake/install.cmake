# Installs the libraries, the headers, the CMake package and dbmf.pc. The installed tree can be moved.

include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/dbmf")
install(TARGETS dbmf dbmf_static dbmf_shared EXPORT dbmf)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" TYPE INCLUDE)
install(EXPORT dbmf NAMESPACE dbmf:: FILE dbmf-config.cmake DESTINATION "${package_dir}")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/dbmf-config-version.cmake" COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/dbmf-config-version.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH pc_to_headers "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE pc_private)
list(JOIN pc_private " " pc_private)
configure_file("${CMAKE_CURRENT_LIST_DIR}/dbmf.pc.in" "${PROJECT_BINARY_DIR}/dbmf.pc" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/dbmf.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
