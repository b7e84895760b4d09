/* The camera of the AI-Thinker ESP32-CAM, or on an ESP32-S3 that of the XIAO ESP32S3 Sense. */
#ifndef INKMOTE_CAMERA_PORT_H
#define INKMOTE_CAMERA_PORT_H

#include "../../port.h"

/* Gives the board its name and its camera. One that does not start takes no pictures. */
void start_camera(port_board *board);

#endif
