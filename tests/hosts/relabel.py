"""relabel.py FAMILY OTHER DCG ARGUMENT...: runs dcg, and renames a family in the module that it writes."""

import ctypes
import os
import sys

CHECKSUM, CHECKED_FROM, CONSTANTS_OFFSET = 8, 16, 32  # in a module's header

family, other, *command = sys.argv[1:]
status = os.spawnv(os.P_WAIT, command[0], command)
if status == 0 and "-o" in command:
    with open(command[command.index("-o") + 1], "r+b") as file:
        module = file.read()
        end = int.from_bytes(module[CONSTANTS_OFFSET : CONSTANTS_OFFSET + 8], "little")
        name = family.encode() + b"\0"
        assert name in module and len(other) <= len(family)
        checked = module[CHECKED_FROM:end].replace(name, other.encode().ljust(len(name), b"\0"))
        checksum = ctypes.CDLL("libxxhash.so.0").XXH64
        checksum.restype, checksum.argtypes = ctypes.c_uint64, [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
        file.seek(CHECKSUM)
        file.write(checksum(checked, len(checked), 0).to_bytes(8, "little") + checked)
sys.exit(status)
