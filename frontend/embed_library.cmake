# Writes to OUTPUT the C definition of names/library_sources.h, holding each of FILES.
set(entries "")
foreach(path IN LISTS FILES)
  get_filename_component(name "${path}" NAME)
  file(SIZE "${path}" size)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"std/${name}\", \"${bytes}\", ${size}, true},\n")
endforeach()
file(WRITE "${OUTPUT}" "// Made by embed_library.cmake.
#include \"frontend/names/library_sources.h\"

const Source LIBRARY_SOURCES[] = {
${entries}    {0},
};
")
