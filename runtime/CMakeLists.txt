# libdcgrt, shared and static. It depends on none of the compiler's layers.
find_package(Threads REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

add_library(dcgrt_objects OBJECT ${sources})
target_include_directories(dcgrt_objects PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(dcgrt_objects PRIVATE DCG_VERSION="${PROJECT_VERSION}")
# Applications ship it, so it is built for size, but for the files that every run goes through.
target_compile_options(dcgrt_objects PRIVATE $<$<CONFIG:Release>:-Os> -ffunction-sections -fdata-sections)
set_source_files_properties(run.c execute.c queue.c drivers/cpu/driver.c
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

add_library(dcgrt SHARED $<TARGET_OBJECTS:dcgrt_objects>)
add_library(dcgrt_static STATIC $<TARGET_OBJECTS:dcgrt_objects>)
set_target_properties(dcgrt PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(dcgrt_static PROPERTIES OUTPUT_NAME dcgrt)
if(APPLE)
  target_link_options(dcgrt PRIVATE LINKER:-dead_strip)
else()
  target_compile_options(dcgrt_objects PRIVATE -fno-plt)
  target_link_options(dcgrt PRIVATE LINKER:--gc-sections,-Bsymbolic-functions)
endif()

foreach(library dcgrt dcgrt_static)
  target_include_directories(${library} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
  target_link_libraries(${library} PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
endforeach()

install(TARGETS dcgrt dcgrt_static)
install(DIRECTORY include/dcg TYPE INCLUDE)
