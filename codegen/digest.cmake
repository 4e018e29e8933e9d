# Writes a header with a hash of some files, so that a changed dcg finds no old code in the cache.
#
#     cmake -DFILES=LIST -DHEADER=PATH -P digest.cmake
foreach(file ${FILES})
  file(SHA256 ${file} hash)
  string(SHA256 digest "${digest}${hash}")
endforeach()
file(WRITE ${HEADER} "#define EMITTER_DIGEST \"${digest}\"\n")
