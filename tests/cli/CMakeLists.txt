cauce_add_tests(cli cauce::io nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE CAUCE_PROGRAM="$<TARGET_FILE:cauce>")
add_dependencies(cli_tests cauce)
