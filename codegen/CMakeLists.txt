dcg_add_layer(dcg_codegen dcg_ir)

# LLVM's own CMake package needs a C++ compiler, so llvm-config is asked instead.
find_program(DCG_LLVM_CONFIG
  NAMES llvm-config-19 llvm-config-22 llvm-config-21 llvm-config-20 llvm-config-18 llvm-config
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
find_package(Threads REQUIRED)
target_include_directories(dcg_codegen SYSTEM PRIVATE ${llvm_headers})
target_link_libraries(dcg_codegen PRIVATE ${llvm_library} Threads::Threads ${CMAKE_DL_LIBS} m)
