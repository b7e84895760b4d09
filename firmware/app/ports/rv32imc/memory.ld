/* QEMU's `virt` machine, held to about the RAM that an ESP32-C3 leaves to an application. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 4096K
  RAM (rw) : ORIGIN = 0x80400000, LENGTH = 256K
}
ENTRY(boot)
INCLUDE bare_metal/sections.ld
