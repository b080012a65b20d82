cauce_add_tests(io cauce::io Parquet::parquet_shared) # Arrow writes the files that the tests read.
