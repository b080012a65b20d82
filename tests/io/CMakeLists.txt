cauce_add_tests(io cauce::io)
