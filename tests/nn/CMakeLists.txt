cauce_add_tests(nn cauce::nn cauce::io)
