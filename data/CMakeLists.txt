cauce_add_module(data)
target_link_libraries(cauce_data PUBLIC cauce::core torch PRIVATE cauce_highway Threads::Threads)
