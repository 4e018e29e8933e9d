dcg_add_layer(dcg_codegen dcg_ir)

# LLVM's own CMake package needs a C++ compiler, so llvm-config is asked instead.
find_program(DCG_LLVM_CONFIG
  NAMES llvm-config-19 llvm-config-22 llvm-config-21 llvm-config-20 llvm-config-18 llvm-config
  # Homebrew keeps its LLVM off the path.
  PATHS /opt/homebrew/opt /usr/local/opt PATH_SUFFIXES llvm@19/bin llvm/bin
  DOC "The llvm-config of the LLVM to build with (18 to 22)")
if(NOT DCG_LLVM_CONFIG)
  message(FATAL_ERROR "dcg needs LLVM 18 to 22: install llvm-19-dev, or set DCG_LLVM_CONFIG")
endif()

function(dcg_ask_llvm variable)
  execute_process(COMMAND ${DCG_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

dcg_ask_llvm(llvm_version --version)
if(llvm_version VERSION_LESS 18)
  message(FATAL_ERROR "dcg needs LLVM 18 to 22, and ${DCG_LLVM_CONFIG} is ${llvm_version}: "
                      "install llvm-19-dev, or set DCG_LLVM_CONFIG")
endif()
dcg_ask_llvm(llvm_headers --includedir)
dcg_ask_llvm(llvm_library --link-shared --libfiles)
# That is a link in LLVM's development package, which an installed dcg must not depend on.
file(REAL_PATH ${llvm_library} llvm_library)
find_package(Threads REQUIRED)
target_include_directories(dcg_codegen SYSTEM PRIVATE ${llvm_headers})
target_link_libraries(dcg_codegen PRIVATE ${llvm_library} Threads::Threads ${CMAKE_DL_LIBS} m)

# glslang and SPIRV-Tools are optional. Their CMake packages need a C++ compiler too, and which
# archives glslang is split into varies by release. Those that exist are linked, users first.
option(DCG_SPIRV "Make SPIR-V, if glslang (12 or later) and SPIRV-Tools are installed" ON)
find_path(DCG_GLSLANG_HEADERS glslang/Public/resource_limits_c.h)
find_path(DCG_SPIRV_TOOLS_HEADERS spirv-tools/libspirv.h)
if(DCG_SPIRV AND DCG_GLSLANG_HEADERS AND DCG_SPIRV_TOOLS_HEADERS)
  foreach(name glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler SPIRV
               glslang-default-resource-limits SPIRV-Tools-opt SPIRV-Tools)
    find_library(DCG_LIBRARY_${name} ${name})
    if(DCG_LIBRARY_${name})
      target_link_libraries(dcg_codegen PRIVATE ${DCG_LIBRARY_${name}})
    endif()
  endforeach()
  target_link_libraries(dcg_codegen PRIVATE $<IF:$<PLATFORM_ID:Darwin>,c++,stdc++>)
  target_include_directories(dcg_codegen SYSTEM PRIVATE ${DCG_GLSLANG_HEADERS} ${DCG_SPIRV_TOOLS_HEADERS})
  set_source_files_properties(gpu/spirv.c PROPERTIES COMPILE_DEFINITIONS DCG_HAS_GLSLANG)
endif()

file(GLOB_RECURSE emitter_files CONFIGURE_DEPENDS *.[ch] ../ir/*.[ch] ../support/*.[ch] ../runtime/format/*.h)
add_custom_command(OUTPUT emitter_digest.h DEPENDS digest.cmake ${emitter_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${emitter_files}" -DHEADER=emitter_digest.h
          -P ${CMAKE_CURRENT_SOURCE_DIR}/digest.cmake)
target_sources(dcg_codegen PRIVATE emitter_digest.h)
target_include_directories(dcg_codegen PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
