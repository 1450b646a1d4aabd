file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(driver ${sources})
set_target_properties(driver PROPERTIES OUTPUT_NAME polyloom)
target_compile_definitions(driver PRIVATE POLYLOOM_VERSION="${PROJECT_VERSION}")
target_link_libraries(driver PRIVATE polyloom_tool Boost::boost)
compile_by_folder(driver)
install(TARGETS driver)

# polyloom-gcc is `polyloom cc gcc` in one word. CMake looks for gcc-ar and gcc-ranlib under the
# prefix of its compiler.
foreach(compiler cc c++ gcc g++ gfortran clang clang++ flang flang-new mpicc mpicxx mpif90 mpifort
                 gcc-ar gcc-ranlib)
  set(link "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/polyloom-${compiler}")
  add_custom_command(TARGET driver POST_BUILD
                     COMMAND "${CMAKE_COMMAND}" -E create_symlink polyloom "${link}" VERBATIM)
  install(PROGRAMS "${link}" TYPE BIN)
endforeach()
