find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
find_library(JANSSON_STATIC_LIBRARY NAMES libjansson.a jansson REQUIRED)

# A program that sets DCG_SELF_CONTAINED gets the static Jansson, which a shared library cannot use.
add_library(dcg_jansson INTERFACE)
target_include_directories(dcg_jansson SYSTEM INTERFACE ${JANSSON_INCLUDE_DIR})
target_link_libraries(dcg_jansson INTERFACE
  $<IF:$<BOOL:$<TARGET_PROPERTY:DCG_SELF_CONTAINED>>,${JANSSON_STATIC_LIBRARY},${JANSSON_LIBRARY}>)

dcg_add_layer(dcg_formats dcg_support dcg_jansson)
