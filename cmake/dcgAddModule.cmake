# dcg_add_module(target file.dcg [NAME name] [SEPARATE] [FLAGS flag...])
#
# Compiles the file with the target, and again whenever it, a file that it imports or loads, or dcg
# itself changes. The target can then include "NAME.h", has the module linked into it, and links
# dcg::runtime, unless it has linked dcg::runtime_static already.
#
#   NAME      of the header and of its functions; by default, the file's less its extension
#   SEPARATE  leaves the module out of the target, as NAME.dcgx in the current binary folder
#   FLAGS     for `dcg compile`, which runs in the current source folder

cmake_policy(VERSION 3.21) # for these functions, whatever the caller has set

# The one that came with this package, or else one that is installed, which a cross build needs.
function(_dcg_find_program variable)
  if(NOT DCG_PROGRAM AND TARGET dcg::dcg AND NOT CMAKE_CROSSCOMPILING)
    set(${variable} $<TARGET_FILE:dcg::dcg> PARENT_SCOPE)
    return()
  endif()
  find_program(DCG_PROGRAM dcg NO_CMAKE_FIND_ROOT_PATH DOC "The dcg that compiles modules")
  if(NOT DCG_PROGRAM)
    message(FATAL_ERROR "dcg_add_module needs the program dcg: install it, set DCG_PROGRAM to its path, "
                        "or with FetchContent set DCG_RUNTIME_ONLY to OFF to build it")
  endif()
  set(${variable} ${DCG_PROGRAM} PARENT_SCOPE)
endfunction()

# A source file, in a language that the project has, whose only content is the module.
function(_dcg_link_module target header module)
  set(source ${header}.cpp)
  if(CMAKE_C_COMPILER_LOADED)
    set(source ${header}.c)
  endif()
  cmake_path(GET header FILENAME header_name)
  string(REPLACE "\"" "\\\"" path "${module}")
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT "#define DCG_LINK_FILE \"@path@\"\n#include \"@header_name@\"\n")
  # Link-time optimisation would leave the assembler's symbols out of a static library's index.
  set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES
    OBJECT_DEPENDS ${module} COMPILE_OPTIONS -fno-lto SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  target_sources(${target} PRIVATE ${source})
endfunction()

function(dcg_add_module target file)
  cmake_parse_arguments(PARSE_ARGV 2 given SEPARATE NAME FLAGS)
  if(DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "dcg_add_module takes one file, and then NAME, SEPARATE or FLAGS, "
                        "not ${given_UNPARSED_ARGUMENTS}")
  endif()
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  cmake_path(GET file STEM LAST_ONLY name)
  if(DEFINED given_NAME)
    set(name ${given_NAME})
  endif()
  string(MAKE_C_IDENTIFIER "${target}_${name}_module" rule)
  if(TARGET ${rule})
    message(FATAL_ERROR "${target} already has a module named ${name}; give ${file} another with NAME")
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.dcg_modules)
  set(header ${folder}/${name}.h)
  set(module ${folder}/${name}.dcgx)
  if(given_SEPARATE)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/${name}.dcgx)
  endif()

  _dcg_find_program(program)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${module} ${header}
    COMMAND ${program} compile ${file} -o ${module} --header ${header} --depfile ${folder}/${name}.d ${given_FLAGS}
    DEPENDS ${file} ${program}
    DEPFILE ${folder}/${name}.d
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Compiling the module ${name}.dcgx"
    VERBATIM)
  # Through a target of its own, the rule also serves one that another folder defines.
  add_custom_target(${rule} DEPENDS ${module} ${header})
  add_dependencies(${target} ${rule})
  # Only includes in quotes look there, or the header of signal.dcg would hide the system's.
  target_compile_options(${target} PRIVATE "$<IF:$<COMPILE_LANGUAGE:C,CXX,OBJC,OBJCXX>,-iquote,-I>${folder}")
  if(NOT given_SEPARATE)
    _dcg_link_module(${target} ${header} ${module})
  endif()

  # target_link_libraries would bind the caller to one of its two signatures.
  get_target_property(libraries ${target} LINK_LIBRARIES)
  if(NOT libraries MATCHES "dcg::runtime")
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES dcg::runtime)
    get_target_property(kind ${target} TYPE)
    if(kind MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:dcg::runtime>)
    endif()
  endif()
endfunction()
