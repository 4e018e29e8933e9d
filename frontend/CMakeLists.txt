dcg_add_layer(dcg_frontend dcg_ir dcg_formats)

# The standard library is compiled in, so that dcg needs no files beside it.
file(GLOB library_files CONFIGURE_DEPENDS std/*.dcg)
set(library_source ${CMAKE_CURRENT_BINARY_DIR}/library_sources.c)
add_custom_command(
  OUTPUT ${library_source}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${library_files}" -DOUTPUT=${library_source}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_library.cmake
  DEPENDS ${library_files} embed_library.cmake
  COMMENT "Embedding the standard library"
  VERBATIM)
target_sources(dcg_frontend PRIVATE ${library_source})
