# How cauce's own libraries and programs are declared.

function(cauce_set_flags target)
  # Contraction stays off so that a loop's vector body and its scalar tail round alike.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off)
endfunction()

# Declares the library cauce::<name> from this folder's include/ and src/.
function(cauce_add_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(cauce_${name} ${ARGN} ${sources})
  add_library(cauce::${name} ALIAS cauce_${name})
  target_include_directories(cauce_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
  # Before 1.0, each minor version may change the ABI.
  set_target_properties(cauce_${name} PROPERTIES
    EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  cauce_set_flags(cauce_${name})
endfunction()

# cauce_add_program(<name> SOURCES <file>... LINK <target>...)
function(cauce_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  cauce_set_flags(${name})
endfunction()

# Finds a package that a module needs, and notes it for the installed cauceConfig.cmake. The scope is PUBLIC
# if the module's headers use it, and PRIVATE if only linking a static library does.
macro(cauce_find module scope package)
  find_package(${package} ${ARGN} REQUIRED)
  if("${scope}" STREQUAL "PUBLIC" OR NOT BUILD_SHARED_LIBS)
    string(JOIN " " cauce_arguments ${package} ${ARGN})
    set_property(GLOBAL APPEND_STRING PROPERTY cauce_${module}_packages "find_dependency(${cauce_arguments})\n")
  endif()
endmacro()
