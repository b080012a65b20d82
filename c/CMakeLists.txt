cauce_add_module(c)
target_link_libraries(cauce_c PRIVATE cauce::tabular)
