// A ROM that takes an emulated PC from reset to a static Linux program, with AVX-512 enabled, and
// then answers the few system calls that dcg-run makes. run.py lays out the memory.
#include <asm/stat.h>
#include <asm/unistd.h>
#include <linux/errno.h>

#include <stdbool.h>
#include <stdint.h>

// These two are as run.py packs them.
typedef struct {
    const char *path;
    const char *content; // null for an output, which poses as a pipe
    int64_t bytes;
    int64_t position;
} File;

typedef struct {
    uint64_t entry;
    uint64_t stack;
    char *free_memory; // all zeros, and never given back
    char *journal;     // of writes: each is a file's number, a length, and the bytes
    char *journal_end;
    int64_t seconds;
    int64_t file_count;
    File files[]; // a descriptor is a place here
} Machine;

enum { MACHINE_ADDRESS = 0x102000, PAGE_BYTES = 4096, SET_FS = 0x1002, FS_BASE = 0xc0000100 };
enum { PIPE_MODE = 0010600, REGULAR_MODE = 0100600, READ_AND_WRITE = 2 };

// NOLINTBEGIN(performance-no-int-to-ptr): a system call's arguments are all integers
#define MACHINE ((Machine *)MACHINE_ADDRESS)

// The program runs in ring 0, on a map of the first GiB whose tables are at 0x100000.
__asm__(".section .start, \"ax\"; .code16\n"
        "start: lgdtl %cs:(segments_place - start)\n"
        "mov $0x40620, %eax; mov %eax, %cr4\n"                             // PAE, SSE and XSAVE
        "mov $0x100000, %eax; mov %eax, %cr3\n"                            //
        "mov $0xc0000080, %ecx; mov $0x101, %eax; xor %edx, %edx; wrmsr\n" // long mode and SYSCALL
        "mov $0x80000023, %eax; mov %eax, %cr0\n"                          // paging
        "ljmpl $8, $1f\n"
        ".code64; 1: xor %ecx, %ecx; mov $0xe7, %eax; xsetbv\n" // every vector and mask register
        "mov $0xc0000082, %ecx; mov $system_call, %eax; wrmsr\n"
        "mov $0xc0000081, %ecx; xor %eax, %eax; mov $8, %edx; wrmsr\n"
        // Bochs loads an image as if its blocks of memory were in order, but places each when it is
        // first touched.
        "mov $0x100000, %eax; 2: mov (%rax), %edx; add $4096, %eax; cmp 0x102010, %rax; jb 2b\n"
        "fninit; mov 0x102008, %rsp; xor %edx, %edx; jmp *0x102000\n"

        "system_call: lea -128(%rsp), %rsp; push %rcx; push %r11\n"
        "push %r9; push %r8; push %r10; push %rdx; push %rsi; push %rdi\n"
        "mov %rax, %rdi; mov %rsp, %rsi; call answer\n"
        "pop %rdi; pop %rsi; pop %rdx; pop %r10; pop %r8; pop %r9\n"
        "popfq; pop %rcx; lea 128(%rsp), %rsp; jmp *%rcx\n"

        "segments: .quad 0, 0x00209b0000000000\n"
        "segments_place: .word 15; .long segments\n"
        ".text");

static void copy(void *to, const void *from, int64_t bytes) {
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

static bool are_equal(const char *a, const char *b) {
    for (; *a && *a == *b; a++) {
        b++;
    }
    return *a == *b;
}

static int64_t open_file(const char *path) {
    for (int64_t i = 0; i < MACHINE->file_count; i++) {
        if (are_equal(MACHINE->files[i].path, path)) {
            MACHINE->files[i].position = 0;
            return i;
        }
    }
    return -ENOENT;
}

static int64_t describe_file(int64_t number, struct stat *status) {
    if (number < 0) {
        return number;
    }
    const File *file = &MACHINE->files[number];
    status->st_dev = 1;
    status->st_ino = number;
    status->st_mode = file->content ? REGULAR_MODE : PIPE_MODE;
    status->st_size = file->bytes;
    status->st_blksize = PAGE_BYTES;
    status->st_mtime = status->st_mtime_nsec = 0;
    return 0;
}

static int64_t read_file(File *file, char *place, int64_t bytes) {
    int64_t left = file->bytes - file->position;
    bytes = bytes < left ? bytes : left;
    copy(place, file->content + file->position, bytes);
    file->position += bytes;
    return bytes;
}

static int64_t write_file(int64_t number, const void *content, int64_t bytes) {
    int64_t heading[] = {number, bytes};
    copy(MACHINE->journal_end, heading, sizeof heading);
    copy(MACHINE->journal_end + sizeof heading, content, bytes);
    MACHINE->journal_end += sizeof heading + bytes;
    return bytes;
}

static int64_t seek_file(File *file, int64_t offset, int64_t whence) {
    file->position = offset + (whence == 0 ? 0 : whence == 1 ? file->position : file->bytes);
    return file->position;
}

static int64_t map_memory(int64_t bytes, int number) {
    char *pages = MACHINE->free_memory;
    if ((uint64_t)bytes > (uint64_t)(MACHINE->journal - pages)) {
        return -ENOMEM;
    }
    MACHINE->free_memory += (bytes + PAGE_BYTES - 1) & -PAGE_BYTES;
    if (number >= 0) {
        copy(pages, MACHINE->files[number].content, bytes);
    }
    return (int64_t)pages;
}

// The exchange stops Bochs's debugger, which saves the memory that the two registers describe.
static int64_t finish(int64_t status) {
    write_file(-1, &status, sizeof status);
    __asm__ volatile("xchg %%bx, %%bx; hlt"
                     :
                     : "S"(MACHINE->journal), "d"(MACHINE->journal_end - MACHINE->journal)
                     : "memory");
    return 0;
}

int64_t answer(int64_t call, const int64_t *arguments);

int64_t answer(int64_t call, const int64_t *arguments) {
    int number = (int)arguments[0];
    char *pointer = (char *)arguments[1];
    switch (call) {
    case __NR_openat:
        return open_file(pointer);
    case __NR_newfstatat:
        return describe_file(*pointer ? open_file(pointer) : number, (struct stat *)arguments[2]);
    case __NR_fstat:
        return describe_file(number, (struct stat *)pointer);
    case __NR_read:
        return read_file(&MACHINE->files[number], pointer, arguments[2]);
    case __NR_write:
        return write_file(number, pointer, arguments[2]);
    case __NR_lseek:
        return seek_file(&MACHINE->files[number], arguments[1], arguments[2]);
    case __NR_mmap:
        return map_memory(arguments[1], (int)arguments[4]);
    case __NR_sched_getaffinity:
        *(int64_t *)arguments[2] = 1;
        return sizeof(int64_t);
    case __NR_arch_prctl:
        if (number == SET_FS) {
            __asm__ volatile("wrmsr" : : "c"(FS_BASE), "a"(arguments[1]), "d"(0));
        }
        return number == SET_FS ? 0 : -EINVAL;
    case __NR_clock_gettime: // each reading is a second later, so that a benchmark ends soon
        ((int64_t *)pointer)[0] = ++MACHINE->seconds;
        ((int64_t *)pointer)[1] = 0;
        return 0;
    case __NR_fcntl:
        return READ_AND_WRITE;
    case __NR_exit_group:
        return finish(number);
    case __NR_access:
    case __NR_brk: // where 0 means that there is none
    case __NR_close:
    case __NR_mprotect:
    case __NR_munmap:
        return 0;
    default:
        return -ENOSYS;
    }
}
// NOLINTEND(performance-no-int-to-ptr)
