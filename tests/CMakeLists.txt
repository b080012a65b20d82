add_library(cauce_test_support support/main.cpp support/helpers.cpp support/reference.cpp)
target_include_directories(cauce_test_support PUBLIC .)
target_link_libraries(cauce_test_support
  PUBLIC cauce::core cauce_highway doctest::doctest rapidcheck
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(cauce_test_support PRIVATE CAUCE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
cauce_set_flags(cauce_test_support)

# Builds <module>_tests from the folder's *_test.cpp files, with one ctest entry a file.
function(cauce_add_tests module)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
  cauce_add_program(${module}_tests SOURCES ${sources} LINK cauce_test_support ${ARGN})
  # Tests may include a module's private headers, to check a kernel against a plain loop.
  target_include_directories(${module}_tests PRIVATE ${PROJECT_SOURCE_DIR}/${module}/src)
  # The tests' own code need not be fast, and compiles in half the time.
  target_compile_options(${module}_tests PRIVATE -O0)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "_test$" "" subject ${stem})
    add_test(NAME ${module}.${subject} COMMAND ${module}_tests --source-file=*/${stem}.cpp)
    set_tests_properties(${module}.${subject} PROPERTIES
      LABELS ${module}
      FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endforeach()
endfunction()

foreach(module core tabular io data nn cli)
  if(TARGET cauce::${module})
    add_subdirectory(${module})
  endif()
endforeach()
add_subdirectory(serving)
add_subdirectory(fuzz)
cauce_add_program(selection_answers SOURCES peers/selection_answers.cpp LINK cauce::tabular cauce::io)
