cauce_add_module(nn)
target_link_libraries(cauce_nn
  PUBLIC cauce::data cauce::tabular
  PRIVATE cauce_highway nlohmann_json::nlohmann_json)
