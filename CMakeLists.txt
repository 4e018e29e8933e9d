cmake_minimum_required(VERSION 3.21)
project(dcg VERSION 0.1.0 LANGUAGES C)

option(DCG_RUNTIME_ONLY "Build libdcgrt and dcg-run alone, which need no LLVM" OFF)

include(cmake/Settings.cmake)

# In the order of their dependencies. The tests use Linux's linker and tools.
set(folders support formats ir frontend passes runtime codegen compiler tools examples)
if(DCG_RUNTIME_ONLY)
  set(folders support formats runtime tools)
elseif(NOT APPLE)
  list(APPEND folders tests)
endif()
foreach(folder ${folders})
  add_subdirectory(${folder})
endforeach()
