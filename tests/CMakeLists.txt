find_package(GTest REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
find_library(GMPXX_LIBRARY gmpxx REQUIRED)
find_library(ISL_LIBRARY isl REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB unitSources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unitSources})
compile_by_folder(unit-tests)
target_link_libraries(unit-tests PRIVATE
  polyloom GTest::gtest_main ${ISL_LIBRARY} ${GMPXX_LIBRARY} ${GMP_LIBRARY})
# Optimising the tests would take longer than it saves.
target_compile_options(unit-tests PRIVATE -O0)

file(GLOB randomSources CONFIGURE_DEPENDS random/*.cpp)
add_executable(random-programs ${randomSources})
compile_by_folder(random-programs)
target_include_directories(random-programs PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_compile_options(random-programs PRIVATE -O0)

add_executable(random-summaries summaries/generate.cpp)
target_compile_options(random-summaries PRIVATE -O0)

add_executable(check-passes passes/main.cpp passes/interpreter.cpp)
target_link_libraries(check-passes PRIVATE polyloom)
target_compile_options(check-passes PRIVATE -O1)
