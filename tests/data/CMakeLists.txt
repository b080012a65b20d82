cauce_add_tests(data cauce::data)
