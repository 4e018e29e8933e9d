/* The last 64 KiB below 1 MiB. A processor starts at their last 16 bytes: a far jump to the first. */
OUTPUT_FORMAT(binary)
SECTIONS {
    .text 0xf0000 : { *(.start) *(.text*) *(.rodata*) . = ABSOLUTE(0xffff0); QUAD(0xf0000000ea) QUAD(0) }
    /DISCARD/ : { *(.eh_frame .comment) }
}
