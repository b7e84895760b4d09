/* The stack lies lowest, so that an overflow faults instead of corrupting the line. */
SECTIONS {
  .text : {
    flash_start = .;
    KEEP(*(.boot))
    *(.literal* .text* .rodata* .srodata* .ARM.extab*)
    . = ALIGN(4);
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .stack (NOLOAD) : {
    stack_bottom = .;
    . += 6K;
    stack_top = .;
  } > RAM
  .data : {
    data_start = .;
    *(.data* .sdata*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);
  .bss (NOLOAD) : {
    *(.bss* .sbss* COMMON)
    . = ALIGN(16);
    bss_end = .;
  } > RAM
  ram_end = ORIGIN(RAM) + LENGTH(RAM);
}
