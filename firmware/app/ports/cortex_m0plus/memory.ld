/* Held to the flash and RAM of a Raspberry Pi Pico. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 2048K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 264K
}
ENTRY(reset)
INCLUDE bare_metal/sections.ld
