/* The machine has one 768 KB memory, which holds the program too. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 448K
  RAM (rw) : ORIGIN = 0x00070000, LENGTH = 320K
}
ENTRY(reset)
INCLUDE bare_metal/sections.ld
