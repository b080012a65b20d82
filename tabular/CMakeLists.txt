cauce_add_module(tabular)
target_link_libraries(cauce_tabular PUBLIC cauce::core PRIVATE cauce_highway nlohmann_json::nlohmann_json)
