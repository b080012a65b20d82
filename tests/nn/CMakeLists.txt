cauce_add_tests(nn cauce::nn cauce::io)

# These tests fork, which is safe only in a process that has not used LibTorch's threads.
cauce_add_program(nn_process_tests SOURCES processes.cpp LINK cauce_test_support cauce::nn)
target_compile_options(nn_process_tests PRIVATE -O0)
add_test(NAME nn.processes COMMAND nn_process_tests)
set_tests_properties(nn.processes PROPERTIES LABELS nn)

cauce_add_program(exchange_weights SOURCES ../peers/exchange_weights.cpp LINK cauce::nn)
target_compile_options(exchange_weights PRIVATE -O0)
