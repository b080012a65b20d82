# find_package(cauce COMPONENTS tabular) defines cauce::tabular, and looks only for what that module needs.
# With no component named, it is tabular.

include(CMakeFindDependencyMacro)

set(_cauce_core core)
set(_cauce_tabular core tabular)
set(_cauce_c core tabular c)
set(_cauce_io core io)
set(_cauce_data core data)
set(_cauce_nn core tabular data nn)

if(NOT cauce_FIND_COMPONENTS)
  set(cauce_FIND_COMPONENTS tabular)
endif()

foreach(_cauce_component IN LISTS cauce_FIND_COMPONENTS)
  if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/${_cauce_component}Targets.cmake)
    foreach(_cauce_module IN LISTS _cauce_${_cauce_component})
      include(${CMAKE_CURRENT_LIST_DIR}/${_cauce_module}Packages.cmake)
      if(DEFINED cauce_FOUND AND NOT cauce_FOUND)
        return()
      endif()
      include(${CMAKE_CURRENT_LIST_DIR}/${_cauce_module}Targets.cmake)
    endforeach()
    set(cauce_${_cauce_component}_FOUND TRUE)
  elseif(cauce_FIND_REQUIRED_${_cauce_component})
    set(cauce_FOUND FALSE)
    set(cauce_NOT_FOUND_MESSAGE "This installation of cauce has no component '${_cauce_component}'.")
    return()
  endif()
endforeach()
