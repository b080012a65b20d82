# Each file here is one program. With no argument it runs on a bundled table, and that run is a test.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  cauce_add_program(${name} SOURCES ${source} LINK cauce::nn cauce::io)
  target_compile_definitions(${name} PRIVATE CAUCE_DATASETS="${PROJECT_SOURCE_DIR}/datasets")
  add_test(NAME examples.${name} COMMAND ${name})
  set_tests_properties(examples.${name} PROPERTIES LABELS examples)
endforeach()

# These read what the programs above save. tests/peers runs them.
cauce_add_program(serve_sequences SOURCES serving/serve_sequences.cpp LINK cauce::nn cauce::io)
cauce_add_program(similar_images SOURCES serving/similar_images.cpp LINK cauce::nn cauce::io)
