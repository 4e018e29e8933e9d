# C programs that link only the runtime. tests/embed/ compiles their graphs and runs them.
foreach(name embed stream)
  add_executable(${name} ${name}/${name}.c)
  target_link_libraries(${name} PRIVATE dcgrt)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
