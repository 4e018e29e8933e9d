# A C program that links only the runtime. tests/embed/ compiles its graph and runs it.
add_executable(embed embed/embed.c)
target_link_libraries(embed PRIVATE dcgrt)
set_target_properties(embed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
