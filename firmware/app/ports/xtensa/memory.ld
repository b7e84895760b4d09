/* QEMU's `lx60-nommu` machine, held to about the RAM that an ESP32-S3 leaves to an application. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x60000000, LENGTH = 4096K
  RAM (rw) : ORIGIN = 0x60400000, LENGTH = 256K
}
ENTRY(boot)
INCLUDE bare_metal/sections.ld
