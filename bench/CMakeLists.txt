add_library(cauce_bench_support support/harness.cpp)
target_include_directories(cauce_bench_support PUBLIC .)
target_link_libraries(cauce_bench_support PUBLIC cauce::core PRIVATE nlohmann_json::nlohmann_json)
cauce_set_flags(cauce_bench_support)

add_custom_target(benchmarks)

# One program a module, so that each one's peak memory counts only the libraries it needs.
foreach(module tabular io data nn)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.cpp)
  if(sources AND TARGET cauce::${module})
    cauce_add_program(bench-${module} SOURCES ${sources} LINK cauce_bench_support cauce::${module})
    add_dependencies(benchmarks bench-${module})
  endif()
endforeach()
target_link_libraries(bench-io PRIVATE Arrow::arrow_shared) # Its reader is a peer.

cauce_add_program(bench-serving SOURCES serving/predictor.cpp LINK cauce_bench_support cauce::tabular)
cauce_add_program(bench-onnx SOURCES serving/onnx.cpp LINK cauce_bench_support onnxruntime::onnxruntime)
add_dependencies(benchmarks bench-serving bench-onnx)
