find_package(libjpeg-turbo 3 REQUIRED)
find_package(PNG REQUIRED)

cauce_add_module(data)
target_link_libraries(cauce_data
  PUBLIC cauce::core torch
  PRIVATE cauce_highway libjpeg-turbo::turbojpeg PNG::PNG Threads::Threads)
