find_package(Boost REQUIRED CONFIG COMPONENTS program_options)

add_library(polyloom_tool STATIC common/command_line.cpp common/files.cpp common/process.cpp
                                 common/tool.cpp)
target_include_directories(polyloom_tool PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(polyloom_tool PRIVATE POLYLOOM_VERSION="${PROJECT_VERSION}")
target_link_libraries(polyloom_tool PUBLIC polyloom PRIVATE Boost::program_options)

set(filters schedule trafo tile scan)
foreach(filter IN LISTS filters)
  add_executable(${filter} ${filter}/main.cpp)
  target_link_libraries(${filter} PRIVATE polyloom_tool)
  install(TARGETS ${filter})
endforeach()
target_sources(tile PRIVATE tile/by_hand.cpp)
add_subdirectory(polyextract)
add_subdirectory(commgen)
add_subdirectory(polyview)
add_subdirectory(polyloom)
