/* The 64 KB of core-coupled RAM stay free. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 1024K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}
ENTRY(reset)
INCLUDE bare_metal/sections.ld
