"""The firmware's C core, compiled for the host."""
