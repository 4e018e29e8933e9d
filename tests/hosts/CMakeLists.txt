# Tests build these. The target tells editors and the linter how.
add_library(host_helpers OBJECT EXCLUDE_FROM_ALL bochs/firmware.c without_avx512.c)
