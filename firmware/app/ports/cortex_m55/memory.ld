/* The machine starts from a memory of 512 KB, so the program lies in a larger one. */
MEMORY {
  BOOT (r) : ORIGIN = 0x00000000, LENGTH = 1K
  FLASH (rx) : ORIGIN = 0x01000000, LENGTH = 2048K
  RAM (rw) : ORIGIN = 0x21000000, LENGTH = 2048K
}
ENTRY(reset)
SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > BOOT
}
INCLUDE bare_metal/sections.ld
