# Installs the libraries as the CMake package `cauce`, with a component for each module, and the programs.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cauce)

# Installed files find cauce's libraries beside them wherever they move, and the others where they were.
function(cauce_install_target target folder)
  file(RELATIVE_PATH to_libraries /${folder} /${CMAKE_INSTALL_LIBDIR})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries} INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} ${ARGN})
endfunction()

install(TARGETS cauce_highway EXPORT core)
foreach(module core tabular c io data nn)
  if(TARGET cauce::${module})
    cauce_install_target(cauce_${module} ${CMAKE_INSTALL_LIBDIR}
      EXPORT ${module} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY ${module}/include/ TYPE INCLUDE)
    install(EXPORT ${module} NAMESPACE cauce:: FILE ${module}Targets.cmake DESTINATION ${package_folder})
    get_property(packages GLOBAL PROPERTY cauce_${module}_packages)
    file(GENERATE OUTPUT ${module}Packages.cmake CONTENT "${packages}")
    install(FILES ${PROJECT_BINARY_DIR}/${module}Packages.cmake DESTINATION ${package_folder})
  endif()
endforeach()

foreach(program cauce cauce-nn)
  if(TARGET ${program})
    cauce_install_target(${program} ${CMAKE_INSTALL_BINDIR})
  endif()
endforeach()

write_basic_package_version_file(cauceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/cauceConfig.cmake ${PROJECT_BINARY_DIR}/cauceConfigVersion.cmake DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
