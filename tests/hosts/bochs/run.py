"""run.py FIRMWARE PROGRAM ARGUMENT...: runs a static dcg-run in Bochs, which emulates AVX-512 as QEMU does not.

There is no operating system, so a run starts in a fraction of a second. The files that the arguments name are put in
the machine's memory, and what the program writes comes back as a journal.
"""

import os
import struct
import subprocess
import sys
import tempfile

# Bochs starts in a time that grows with the square of the memory.
BASE, MACHINE, STACK_TOP, FILES, JOURNAL, MEMORY_MIB = 0x100000, 0x102000, 0x1F0000, 0x600000, 0xA000000, 192
PRESENT_AND_WRITABLE, HUGE = 0x03, 0x80
LOADED_SEGMENT = 1
AT_PHDR, AT_PHNUM, AT_PAGESZ, AT_RANDOM = 3, 5, 6, 25

SETTINGS = """
memory: guest={memory}, host={memory}
cpu: model=corei7_skylake_x, reset_on_triple_fault=0
romimage: file={firmware}
optramimage1: file=memory, address={base:#x}
display_library: term
sound: driver=dummy
speaker: enabled=0
magic_break: enabled=1
panic: action=fatal
log: log
"""


class Memory(bytearray):
    def put(self, address, content):
        end = address - BASE + len(content)
        self.extend(bytes(max(0, end - len(self))))
        self[address - BASE : end] = content
        return address

    def add(self, content):
        """Puts it, and a NUL, after all else."""
        return self.put(max(FILES, BASE + len(self)), content + b"\0")


def words(*values):
    return struct.pack(f"<{len(values)}q", *values)


def read(path):
    with open(path, "rb") as file:
        return file.read()


def load_program(memory, program):
    """Gives its entry, and what the C library wants to know of it."""
    entry, table = struct.unpack_from("<QQ", program, 24)
    (count,) = struct.unpack_from("<H", program, 56)
    for index in range(count):
        kind, _, offset, address, _, length, whole = struct.unpack_from("<IIQQQQQ", program, table + 56 * index)
        if kind == LOADED_SEGMENT:
            assert address >= STACK_TOP + 0x10000
            memory.put(address, program[offset : offset + length].ljust(whole, b"\0"))
    return entry, [
        AT_PHDR,
        memory.add(program[table:][: 56 * count]),
        AT_PHNUM,
        count,
        AT_PAGESZ,
        4096,
        AT_RANDOM,
        BASE,
    ]


def named_files(arguments):
    """Each path with its content, or with None if it is an output. The first three are the standard streams."""
    files = [(name, None) for name in ("stdin", "stdout", "stderr")]
    for before, argument in zip(["", *arguments], arguments, strict=False):
        path = argument.partition("=")[2] or argument
        if before == "--out" or os.path.isfile(path):
            files.append((path, None if before == "--out" else read(path)))
    return files


def lay_out(command, files):
    memory = Memory()
    memory.put(BASE, words(BASE + 4096 | PRESENT_AND_WRITABLE))
    memory.put(BASE + 4096, words(HUGE | PRESENT_AND_WRITABLE))
    entry, auxiliary = load_program(memory, read(command[0]))
    strings = [memory.add(os.fsencode(word)) for word in command]
    memory.put(STACK_TOP, words(len(strings), *strings, 0, 0, *auxiliary, 0, 0))
    table = b"".join(
        words(memory.add(os.fsencode(path)), 0 if content is None else memory.add(content), len(content or b""), 0)
        for path, content in files
    )
    free = (BASE + len(memory) + 4095) & -4096
    memory.put(MACHINE, words(entry, STACK_TOP, free, JOURNAL, JOURNAL, 0, len(files)) + table)
    return memory


def emulate(firmware, memory):
    """Gives the journal."""
    settings = SETTINGS.format(memory=MEMORY_MIB, firmware=os.path.abspath(firmware), base=BASE)
    script = 'continue\nwritemem "journal" rsi rdx\nquit\n'
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {"memory": memory, "settings": settings.encode(), "script": script.encode()}.items():
            with open(f"{folder}/{name}", "wb") as file:
                file.write(content)
        command = ["bochs", "-f", "settings", "-rc", "script"]
        environment = os.environ | {"TERM": "dumb"}
        done = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        if not os.path.exists(f"{folder}/journal"):
            sys.stderr.buffer.write(
                b"the machine crashed: " + b"\n".join(done.stdout.splitlines()[-2:]) + done.stderr[-200:]
            )
            sys.exit(os.EX_SOFTWARE)
        return read(f"{folder}/journal")


def replay(journal, files):
    """Gives the exit status, which is the last entry."""
    streams, place = {1: sys.stdout.buffer, 2: sys.stderr.buffer}, 0
    while True:
        number, length = struct.unpack_from("<qq", journal, place)
        content = journal[place + 16 : place + 16 + length]
        place += 16 + length
        if number < 0:
            return content[0]
        if number not in streams:
            streams[number] = open(files[number][0], "wb", buffering=0)
        streams[number].write(content)


if __name__ == "__main__":
    firmware, *command = sys.argv[1:]
    files = named_files(command[1:])
    sys.exit(replay(emulate(firmware, lay_out(command, files)), files))
