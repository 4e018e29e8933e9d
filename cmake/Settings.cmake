# What every folder's build shares.
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE)
# Constant folding and the interpreter must round as the source says, so nothing is contracted.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -ffp-contract=off)

# Homebrew's folders are not among those that Apple's compiler searches.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
include_directories(SYSTEM ${XXHASH_INCLUDE_DIR})

include(GNUInstallDirs)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  enable_testing()
endif()

# A static library of every C file in the calling folder and below, which links the rest of ARGN.
function(dcg_add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# A static library of the objects of the targets in ARGN. They are joined into one whose hidden
# symbols are made local, so that nothing but the API can clash with a user's names.
function(dcg_add_sealed_library name file_name)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  set(localise ${CMAKE_OBJCOPY} --localize-hidden ${file_name}.o)
  if(APPLE) # whose linker does that as it joins them
    set(localise ${CMAKE_COMMAND} -E true)
  endif()
  add_custom_command(OUTPUT ${file_name}.o DEPENDS ${ARGN} ${objects} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_LINKER} -r -o ${file_name}.o "${objects}"
    COMMAND ${localise})
  add_library(${name} STATIC ${file_name}.o)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file_name} LINKER_LANGUAGE C)
endfunction()
