cauce_add_tests(fuzz cauce::tabular nlohmann_json::nlohmann_json)
target_include_directories(fuzz_tests PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
