cauce_add_module(cli STATIC) # It is part of the programs, and is not installed.
target_link_libraries(cauce_cli PUBLIC cauce::tabular PRIVATE cauce::io CLI11::CLI11 nlohmann_json::nlohmann_json)

# Loading LibTorch takes longer than most commands do, so `cauce` hands over to `cauce-nn` to train a network.
cauce_add_program(cauce SOURCES main.cpp LINK cauce::cli)
if(TARGET cauce::nn)
  cauce_add_program(cauce-nn SOURCES main_nn.cpp LINK cauce::cli cauce::nn)
  add_dependencies(cauce cauce-nn)
endif()
