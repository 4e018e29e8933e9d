cmake_minimum_required(VERSION 3.21)
project(dcg VERSION 0.1.0 LANGUAGES C)

include(cmake/Settings.cmake)

# In the order of their dependencies.
foreach(folder support formats ir frontend passes runtime codegen compiler tools examples tests)
  add_subdirectory(${folder})
endforeach()
