cauce_add_tests(fuzz cauce::tabular nlohmann_json::nlohmann_json)
# One file of io, and not the module, so that a sanitizer's build need not compile its use of Arrow.
target_sources(fuzz_tests PRIVATE ${PROJECT_SOURCE_DIR}/io/src/number_spelling.cpp)
target_include_directories(fuzz_tests PRIVATE ${PROJECT_SOURCE_DIR}/core/src ${PROJECT_SOURCE_DIR}/io/src)
