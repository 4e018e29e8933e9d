# The programs that are compiled against NVIDIA's headers, if tools/test.sh has found or installed them.
execute_process(COMMAND bash -c "source tests/stand_ins/cuda/toolkit.sh; find_cuda \"$PWD\""
                WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE cuda OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT cuda)
  return()
endif()
include_directories(SYSTEM ${cuda}/include)

foreach(name application prefetching)
  add_executable(cuda-${name} ${name}.c)
  target_include_directories(cuda-${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(cuda-${name} PRIVATE dcgrt_static ${CMOCKA_LIBRARY})
  set_target_properties(cuda-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

# Scripts build these. The target tells editors and the linter how.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../stand_ins/cuda/*.c ../stand_ins/fibers/*.c)
add_library(cuda_stand_in OBJECT EXCLUDE_FROM_ALL ${sources} lost_dependencies.c)
target_include_directories(cuda_stand_in PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(cuda_stand_in PRIVATE STAND_INS_FOLDER="" REAL_NVRTC="" REAL_NVRTC_BUILTINS="")
