# Debian and Ubuntu keep each version of LLVM in a folder of its own. The newest that has both
# libclang and Clang's own headers wins; -DLIBCLANG_PREFIX=DIR names another.
file(GLOB prefixes /usr/lib/llvm-* /usr/lib/llvm/* /usr/lib64/llvm*)
list(SORT prefixes COMPARE NATURAL ORDER DESCENDING)
foreach(prefix IN LISTS LIBCLANG_PREFIX prefixes CMAKE_PREFIX_PATH ITEMS /usr/local /usr)
  file(GLOB libraries "${prefix}/lib/libclang.so" "${prefix}/lib64/libclang.so")
  file(GLOB headers "${prefix}/lib/clang/*/include/stddef.h"
       "${prefix}/lib64/clang/*/include/stddef.h")
  if(libraries AND headers AND EXISTS "${prefix}/include/clang-c/Index.h")
    # Version 17 was the first to tell operators apart.
    file(STRINGS "${prefix}/include/clang-c/Index.h" recent REGEX "CXBinaryOperator_Comma")
    if(recent)
      set(clang_prefix "${prefix}")
      break()
    endif()
  endif()
endforeach()
if(NOT clang_prefix)
  message(FATAL_ERROR "polyextract needs libclang 17 or later: run pipelines/install-packages build")
endif()
list(GET libraries 0 clang_library)
list(SORT headers COMPARE NATURAL ORDER DESCENDING)
list(GET headers 0 header)
get_filename_component(clang_resources "${header}/../.." ABSOLUTE)
string(REGEX MATCH "[0-9]+$" clang_version "${clang_resources}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${clang_version}-dev, libc6-dev"
    CACHE INTERNAL "The headers that any C source includes")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(polyextract ${sources})
target_include_directories(polyextract PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(polyextract SYSTEM PRIVATE "${clang_prefix}/include")
set_property(SOURCE clang/unit.cpp
             PROPERTY COMPILE_DEFINITIONS POLYLOOM_CLANG_RESOURCES="${clang_resources}")
target_link_libraries(polyextract PRIVATE polyloom_tool "${clang_library}")
compile_by_folder(polyextract)
install(TARGETS polyextract)
