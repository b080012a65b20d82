cauce_add_module(core)
target_link_libraries(cauce_core
  PUBLIC Eigen3::Eigen fmt::fmt
  PRIVATE cauce_highway nlohmann_json::nlohmann_json OpenSSL::Crypto TBB::tbb Threads::Threads)
target_compile_features(cauce_core PUBLIC cxx_std_20)
# Fixed, so that a program built with other -march flags allocates matrices as the library does.
target_compile_definitions(cauce_core PUBLIC EIGEN_MAX_ALIGN_BYTES=64)
set_source_files_properties(src/version.cpp PROPERTIES COMPILE_DEFINITIONS CAUCE_VERSION="${PROJECT_VERSION}")
