"""Boards and emulators: building firmware for them, and reading lines on them."""
