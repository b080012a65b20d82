if(NOT TARGET cauce::nn) # The tests train a network too.
  return()
endif()
cauce_add_tests(cli cauce::io nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE CAUCE_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(cli_tests cauce predict_penguin)
