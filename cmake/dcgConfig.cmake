# What find_package(dcg) reads. The components are `runtime` and `compiler`, which may not be installed.
#
#   dcg::runtime, dcg::runtime_static      libdcgrt
#   dcg::compiler, dcg::compiler_static    libdcg
#   dcg::dcg                               the program
#   dcg_add_module()                       see dcgAddModule.cmake
if(CMAKE_VERSION VERSION_LESS 3.21)
  set(dcg_FOUND FALSE)
  set(dcg_NOT_FOUND_MESSAGE "dcg needs CMake 3.21 or later")
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/dcgRuntimeTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dcgCompilerTargets.cmake OPTIONAL)
include(${CMAKE_CURRENT_LIST_DIR}/dcgAddModule.cmake)

foreach(_dcg_component IN LISTS dcg_FIND_COMPONENTS)
  if(TARGET dcg::${_dcg_component})
    set(dcg_${_dcg_component}_FOUND TRUE)
  elseif(dcg_FIND_REQUIRED_${_dcg_component})
    set(dcg_FOUND FALSE)
    set(dcg_NOT_FOUND_MESSAGE "the component '${_dcg_component}' of dcg is not installed")
  endif()
endforeach()
