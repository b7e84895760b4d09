/* All that the server needs from a board. */
#ifndef INKMOTE_PORT_H
#define INKMOTE_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  /* Takes a picture of this moment, and keeps it as an image file until the next. */
  bool (*take)(bool lit, bool flipped);
  /* Gives fewer than `count` bytes only at the file's end. */
  size_t (*copy)(uint32_t offset, uint8_t *bytes, size_t count);
} port_camera;

typedef struct {
  const char *name;
  bool counts_instructions;
  uint32_t clock_hz;
  uint32_t flash_bytes; /* 0 if unknown */
  uint8_t *memory;      /* all that the reader may use */
  size_t memory_bytes;
  const port_camera *camera; /* or NULL */
} port_board;

uint8_t port_read(void); /* waits for a byte */
void port_write(const uint8_t *bytes, size_t count);
uint32_t port_ticks(void); /* may wrap */
void port_yield(void);     /* called every few milliseconds of work, off the clock */
/* Static data and the deepest stack, as far as known: since the last call, if it can tell. */
uint32_t port_other_ram(void);

/* The port calls this once the board is up. It does not return. */
void serve_forever(const port_board *board);

#ifdef __cplusplus
}
#endif
#endif
