# The tests write the image files that they read.
find_package(libjpeg-turbo REQUIRED)
find_package(PNG REQUIRED)
cauce_add_tests(data cauce::data cauce::tabular cauce::io libjpeg-turbo::turbojpeg PNG::PNG)

# cauce's side of tests/peers/test_loader.py and test_augmentation.py.
cauce_add_program(data-answers SOURCES answers.cpp LINK cauce::data)
target_compile_options(data-answers PRIVATE -O0)
target_include_directories(data-answers PRIVATE ${PROJECT_SOURCE_DIR}/data/src)

cauce_add_program(planted-race SOURCES planted_race.cpp LINK cauce::data)
set_target_properties(planted-race PROPERTIES EXCLUDE_FROM_ALL ON)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  add_dependencies(data_tests planted-race)
  add_test(NAME data.planted_race COMMAND planted-race)
  set_tests_properties(data.planted_race PROPERTIES
    LABELS data
    PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
endif()
