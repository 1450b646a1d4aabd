find_library(GMP_LIBRARY gmp REQUIRED)
find_library(GMPXX_LIBRARY gmpxx REQUIRED)
find_library(PPL_LIBRARY ppl REQUIRED)

# The support code of generated programs, with each file after those that it uses.
foreach(suffix c f90)
  foreach(name basics memory journal environment team pipeline stack failures vectors report
               mpi_ranks mpi_messages mpi_regions)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/runtime/${name}.${suffix}")
      file(READ runtime/${name}.${suffix} text)
      string(APPEND runtime_${suffix} "${text}\n")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runtime/${name}.${suffix})
    endif()
  endforeach()
endforeach()
configure_file(runtime/text.cpp.in runtime/text.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(polyloom SHARED ${sources} "${CMAKE_CURRENT_BINARY_DIR}/runtime/text.cpp")
compile_by_folder(polyloom)
target_include_directories(polyloom PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/polyloom>")
target_compile_features(polyloom PUBLIC cxx_std_20)
target_compile_options(polyloom PRIVATE -fno-semantic-interposition)
target_link_options(polyloom PRIVATE -Wl,-Bsymbolic-functions)
target_link_libraries(polyloom PRIVATE ${PPL_LIBRARY} ${GMPXX_LIBRARY} ${GMP_LIBRARY})

install(TARGETS polyloom EXPORT polyloom)
install(DIRECTORY ./ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/polyloom" FILES_MATCHING PATTERN "*.hpp")
install(EXPORT polyloom NAMESPACE polyloom:: FILE polyloomConfig.cmake
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/polyloom")
include(CMakePackageConfigHelpers)
write_basic_package_version_file(polyloomConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/polyloomConfigVersion.cmake"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/polyloom")
