# A project of a user's own. `run` copies it out of the checkout.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(DEFINED GIT_URL)
  include(FetchContent)
  set(CAUCE_WITH_TORCH OFF)
  set(CAUCE_WITH_ARROW OFF)
  FetchContent_Declare(cauce GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(cauce)
else()
  find_package(cauce 0.1 REQUIRED COMPONENTS tabular c OPTIONAL_COMPONENTS ${MORE_COMPONENTS})
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE cauce::tabular)
add_executable(predict_row predict_row.c)
target_link_libraries(predict_row PRIVATE cauce::c)

if(MORE_COMPONENTS)
  add_executable(every_module every_module.cpp)
  target_link_libraries(every_module PRIVATE cauce::io cauce::nn)
endif()
