cmake_minimum_required(VERSION 3.22)
project(polyloom VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

include(GNUInstallDirs)
file(RELATIVE_PATH libraryFromTools "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set(CMAKE_INSTALL_RPATH "$ORIGIN/${libraryFromTools}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Designated initialisers leave the other members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

# A newer compiler's warnings must not stop a user's build.
option(POLYLOOM_TESTS "Build the tests, which need GoogleTest and isl, and fail on warnings" OFF)
if(POLYLOOM_TESTS)
  add_compile_options(-Werror)
endif()

# Compiles each folder of a target as one unit, since most of the time goes to the standard headers.
function(compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_property(SOURCE "${source}" PROPERTY UNITY_GROUP "${group}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

add_subdirectory(lib)
add_subdirectory(tools)

# Bash loads a command's completion from the file of that name.
foreach(command polyloom polyextract schedule trafo tile commgen scan polyview)
  install(FILES pipelines/completion.bash RENAME ${command}
          DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endforeach()
# `polyloom --makefile` finds the rules from the tools, and Make by itself in /usr/include and
# /usr/local/include.
configure_file(pipelines/polyloom.mk share/polyloom/polyloom.mk COPYONLY)
cmake_path(GET CMAKE_INSTALL_BINDIR PARENT_PATH aboveTools)
cmake_path(APPEND aboveTools share polyloom OUTPUT_VARIABLE rulesFolder)
install(FILES pipelines/polyloom.mk DESTINATION "${rulesFolder}")
install(FILES pipelines/polyloom.mk TYPE INCLUDE)
install(DIRECTORY pipelines/examples TYPE DOC
        FILES_MATCHING REGEX "/(Makefile|[a-z_]+[.](c|h|f|f90))$")
foreach(section 1 7)
  install(DIRECTORY man/ DESTINATION "${CMAKE_INSTALL_MANDIR}/man${section}"
          FILES_MATCHING PATTERN "*.${section}")
endforeach()
install(DIRECTORY formats TYPE DOC)
install(FILES LICENSE TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The polyloom maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "polyhedral loop parallelizer")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Turns the loop nests of ordinary programs into tiled, vectorised OpenMP source\nthat computes the same bits.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, make")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gfortran, libopenmpi-dev, bash-completion")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)

if(POLYLOOM_TESTS)
  add_subdirectory(tests)
endif()
