# A .deb for each component of Install.cmake: `cmake --build --preset release --target package`.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The dcg authors" CACHE STRING "The maintainer that packages name")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A kernel-graph compiler for CPUs and GPUs")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME dcg-runtime)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "libdcgrt and dcg-run, which run compiled modules.")

set(CPACK_DEBIAN_RUNTIME-DEV_PACKAGE_NAME dcg-runtime-dev)
set(CPACK_DEBIAN_RUNTIME-DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_RUNTIME-DEV_PACKAGE_DEPENDS "dcg-runtime (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_RUNTIME-DEV_DESCRIPTION "The headers of libdcgrt, its static library, and files for CMake and pkg-config.")

set(CPACK_DEBIAN_COMPILER_PACKAGE_NAME dcg)
set(CPACK_DEBIAN_COMPILER_PACKAGE_DEPENDS "dcg-runtime-dev (= ${PROJECT_VERSION})")
# What dcg::compiler_static links.
set(CPACK_DEBIAN_COMPILER_PACKAGE_SUGGESTS "libjansson-dev, glslang-dev, spirv-tools")
set(CPACK_DEBIAN_COMPILER_DESCRIPTION "dcg and libdcg, which compile source to modules.")

include(CPack)
