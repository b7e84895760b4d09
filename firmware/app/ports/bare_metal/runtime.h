/* Start-up and memory accounting for the ports that run without a vendor's SDK. */
#ifndef INKMOTE_RUNTIME_H
#define INKMOTE_RUNTIME_H

#include "../../port.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* Readies static data, and describes the board's memory. Call it first. */
port_board runtime_start(const char *name);

/* Only for an emulator: the real chip would halt on it. */
extern const port_camera file_camera;

#endif
