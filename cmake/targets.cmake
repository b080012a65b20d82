# How cauce's own libraries and programs are declared.

function(cauce_set_flags target)
  # Contraction stays off so that a loop's vector body and its scalar tail round alike.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off)
endfunction()

# Declares the library cauce::<name> from this folder's include/ and src/.
function(cauce_add_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(cauce_${name} ${sources})
  add_library(cauce::${name} ALIAS cauce_${name})
  target_include_directories(cauce_${name} PUBLIC include PRIVATE src)
  target_compile_features(cauce_${name} PUBLIC cxx_std_20)
  cauce_set_flags(cauce_${name})
endfunction()

# cauce_add_program(<name> SOURCES <file>... LINK <target>...)
function(cauce_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  cauce_set_flags(${name})
endfunction()
