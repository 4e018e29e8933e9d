add_executable(dcg-accuracy accuracy.c functions.c)
target_include_directories(dcg-accuracy PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(dcg-accuracy PRIVATE libdcg_static dcgrt_static m)

# The baseline of x86-64 is the one variant that has no fused multiply-add.
set(variants native)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND variants x86-64)
endif()
add_test(NAME accuracy COMMAND dcg-accuracy --sample ${variants})
