add_executable(metal-application application.c)
target_link_libraries(metal-application PRIVATE dcg_compiler dcgrt_static ${CMOCKA_LIBRARY})
set_target_properties(metal-application PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# tools/simulate.sh builds these. The target tells editors and the linter how.
file(GLOB sources CONFIGURE_DEPENDS ../stand_ins/metal/*.c)
add_library(metal_stand_in OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(metal_stand_in PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(metal_stand_in PRIVATE STAND_INS_FOLDER="")
