# What every folder's build shares.
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE)
# Constant folding and the interpreter must round as the source says, so nothing is contracted.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -ffp-contract=off)
include(GNUInstallDirs)
enable_testing()

# A static library of every C file in the calling folder and below, which links the rest of ARGN.
function(dcg_add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# Defines `name`, the static library lib<output>.a, from the targets in ARGN. They are joined into
# one object whose hidden symbols are made local, so that only the API can clash with a user's names.
function(dcg_add_sealed_library name output)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${output}.o)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE parts)
  add_custom_command(OUTPUT ${object} DEPENDS ${ARGN} ${parts} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_LINKER} -r -o ${object} "${parts}"
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${object})
  add_library(${name} STATIC ${object})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${output} LINKER_LANGUAGE C)
endfunction()
