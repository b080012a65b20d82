cauce_add_tests(serving cauce::tabular cauce::c cauce::io)
target_sources(serving_tests PRIVATE allocations.cpp)
target_link_options(serving_tests PRIVATE LINKER:--wrap=aligned_alloc)
