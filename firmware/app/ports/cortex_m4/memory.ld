/* The machine has one 768 KB memory, which holds the program too. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 384K
  RAM (rw) : ORIGIN = 0x00060000, LENGTH = 384K
}
ENTRY(reset)
INCLUDE bare_metal/sections.ld
