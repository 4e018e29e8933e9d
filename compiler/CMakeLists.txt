find_package(Threads REQUIRED)
set(public_headers ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/runtime/include)

dcg_add_layer(dcg_compiler dcg_frontend dcg_passes dcg_codegen dcg_formats Threads::Threads)
target_include_directories(dcg_compiler PUBLIC ${public_headers})

# libdcg, shared and static: this layer, all those below it, and what the system gives them.
set(layers dcg_compiler dcg_codegen dcg_passes dcg_frontend dcg_ir dcg_formats dcg_support)
get_target_property(system_libraries dcg_codegen LINK_LIBRARIES)
list(REMOVE_ITEM system_libraries ${layers})

dcg_add_sealed_library(libdcg_static dcg ${layers})

if(APPLE)
  set(exports LINKER:-exported_symbol,_dcg_*)
else()
  set(exports LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
add_library(libdcg SHARED $<TARGET_OBJECTS:dcg_compiler>)
target_link_libraries(libdcg PRIVATE ${layers})
target_link_options(libdcg PRIVATE ${exports})
set_target_properties(libdcg PROPERTIES OUTPUT_NAME dcg VERSION ${PROJECT_VERSION} SOVERSION 0)

foreach(library libdcg libdcg_static)
  target_include_directories(${library} INTERFACE "$<BUILD_INTERFACE:${public_headers}>")
  target_link_libraries(${library} PRIVATE ${system_libraries} ${JANSSON_LIBRARY} Threads::Threads m)
endforeach()

add_library(dcg::compiler ALIAS libdcg)
add_library(dcg::compiler_static ALIAS libdcg_static)
