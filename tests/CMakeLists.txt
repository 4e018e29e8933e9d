find_library(CMOCKA_LIBRARY cmocka REQUIRED)

set(layers)
foreach(layer dcg_compiler dcg_codegen dcg_passes dcg_frontend dcg_ir dcg_formats dcg_support dcgrt)
  if(TARGET ${layer})
    list(APPEND layers ${layer})
  endif()
endforeach()

# Each tests/unit/NAME_test.c is a program, which may use any layer.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${layers} ${CMOCKA_LIBRARY})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()
