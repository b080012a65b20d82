cauce_add_tests(tabular cauce::tabular cauce::io)
