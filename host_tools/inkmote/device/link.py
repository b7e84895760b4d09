"""Requests and their replies over a serial port that may lose, garble or repeat anything."""

import contextlib
import random
import time

import serial

from inkmote.core._c import lib
from inkmote.device.wire import Message, decode_frame, encode_frame
from inkmote.errors import DeviceError

PATIENCE = 6.0  # seconds for one request, with all its repeats; a board boots well within it
FIRST_WAIT, LONGEST_WAIT = 0.15, 1.0
POLL = 0.02


class Link:
    def __init__(self, port: str | serial.SerialBase) -> None:
        try:
            self._port = (
                serial.serial_for_url(port, do_not_open=True) if isinstance(port, str) else port
            )
        except ValueError as error:
            raise DeviceError(f"{port}: {error}; give a serial port or a pyserial URL") from error
        self.name = str(self._port.port)
        self._port.baudrate = lib.LINK_BAUD
        self._port.timeout, self._port.write_timeout = POLL, LONGEST_WAIT
        if self._port.is_open:
            self._release_lines()
        self._sequence, self._unread = random.getrandbits(32), b""

    def _release_lines(self) -> None:
        """Many boards wire these to reset and boot mode. RTS without DTR resets an ESP32."""
        with contextlib.suppress(OSError):  # a pseudo-terminal has no such lines
            self._port.rts = False
            self._port.dtr = False

    def _open(self) -> None:
        """Linux raises both lines on opening, and pyserial would drop DTR first."""
        self._port.dtr = self._port.rts = True
        self._port.open()  # type: ignore[attr-defined]
        self._release_lines()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._port.close()

    def _await_reply(self, seconds: float) -> Message | None:
        """None once it is time to repeat the request."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._unread = self._unread[-256:] + self._port.read_until(b"\0", 256)
            if not self._unread.endswith(b"\0"):
                continue
            frame, self._unread = self._unread[:-1], b""
            reply = decode_frame(frame)
            if reply and reply.is_reply and reply.sequence == self._sequence:
                return reply
            if frame and (reply is None or reply.type == lib.LINK_DAMAGED):
                # Soon, but not at once: one fault can draw several complaints.
                deadline = min(deadline, time.monotonic() + FIRST_WAIT / 30)
        return None

    def request(self, kind: int, payload: bytes = b"", work_seconds: float = 0) -> Message:
        self._sequence = (self._sequence + 1) % 2**32
        frame = encode_frame(Message(kind, False, 0, self._sequence, payload))
        deadline, wait, fault = time.monotonic() + PATIENCE + work_seconds, FIRST_WAIT, None
        while (now := time.monotonic()) < deadline:
            try:
                if not self._port.is_open:
                    self._open()
                self._port.write(frame)
                fault = None
                if reply := self._await_reply(wait):
                    return reply
                if time.monotonic() >= now + wait:
                    wait = min(1.5 * wait, LONGEST_WAIT)
            except OSError as error:  # native USB vanishes while a board resets, and comes back
                fault = error
                self.close()
                time.sleep(POLL)
        if fault:
            raise DeviceError(
                f"{self.name}: cannot use the port ({fault}); "
                "check the cable, the port's name and your permission to use it"
            )
        raise DeviceError(
            f"{self.name}: no answer; "
            "check the wiring and the port, and flash the board with `inkmote flash`"
        )

    def greet(self) -> bytes:
        """The greeting of a board that speaks our protocol."""
        payload = self.request(lib.LINK_HELLO).payload
        if (version := int.from_bytes(payload[:4], "little")) != lib.LINK_VERSION:
            raise DeviceError(
                f"{self.name}: the board speaks protocol {version} and this inkmote "
                f"{lib.LINK_VERSION}; flash it again with `inkmote flash`"
            )
        return payload
