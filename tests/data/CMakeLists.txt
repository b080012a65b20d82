cauce_add_tests(data cauce::data cauce::tabular cauce::io)
