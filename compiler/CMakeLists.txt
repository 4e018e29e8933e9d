find_package(Threads REQUIRED)
set(public_headers ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/runtime/include)

dcg_add_layer(dcg_compiler dcg_frontend dcg_passes dcg_codegen dcg_formats Threads::Threads)
target_include_directories(dcg_compiler PUBLIC ${public_headers})

# libdcg, shared and static: this layer, all those below it, and what the system gives them.
set(layers dcg_compiler dcg_codegen dcg_passes dcg_frontend dcg_ir dcg_formats dcg_support)
get_target_property(system_libraries dcg_codegen LINK_LIBRARIES)
list(REMOVE_ITEM system_libraries ${layers})

# For the static one they are joined into one object whose hidden symbols are made local, so that
# nothing but the API can clash with a user's names.
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
if(APPLE) # whose linker does that as it joins them
  set(localise ${CMAKE_COMMAND} -E true)
  set(exports LINKER:-exported_symbol,_dcg_*)
else()
  set(localise ${CMAKE_OBJCOPY} --localize-hidden dcg.o)
  set(exports LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
add_custom_command(OUTPUT dcg.o DEPENDS ${layers} COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_LINKER} -r -o dcg.o "${objects}"
  COMMAND ${localise})
add_library(libdcg_static STATIC dcg.o)
set_target_properties(libdcg_static PROPERTIES OUTPUT_NAME dcg LINKER_LANGUAGE C)

add_library(libdcg SHARED $<TARGET_OBJECTS:dcg_compiler>)
target_link_libraries(libdcg PRIVATE ${layers})
target_link_options(libdcg PRIVATE ${exports})
set_target_properties(libdcg PROPERTIES OUTPUT_NAME dcg VERSION ${PROJECT_VERSION} SOVERSION 0)

foreach(library libdcg libdcg_static)
  target_include_directories(${library} INTERFACE ${public_headers})
  target_link_libraries(${library} PRIVATE ${system_libraries} dcg_jansson Threads::Threads m)
endforeach()

install(TARGETS libdcg libdcg_static)
install(DIRECTORY include/dcg TYPE INCLUDE)
