cauce_add_tests(core cauce::core)
