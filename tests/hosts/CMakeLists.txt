# A test builds this. The target tells editors and the linter how.
add_library(bochs_firmware OBJECT EXCLUDE_FROM_ALL bochs/firmware.c)
