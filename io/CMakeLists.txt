cauce_add_module(io)
target_link_libraries(cauce_io PUBLIC cauce::core PRIVATE Arrow::arrow_shared Parquet::parquet_shared ICU::uc)
