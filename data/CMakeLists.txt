cauce_find(data PRIVATE libjpeg-turbo 3)
cauce_find(data PRIVATE PNG)

cauce_add_module(data)
target_link_libraries(cauce_data
  PUBLIC cauce::core torch
  PRIVATE cauce_highway libjpeg-turbo::turbojpeg PNG::PNG Threads::Threads)
