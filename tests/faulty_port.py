"""A serial port to the emulator that misbehaves as real ones do."""

import contextlib
import json
import random
import socket
from collections import Counter

import serial
from inkmote.device.boards import BOARDS
from inkmote.device.build import Firmware
from inkmote.device.emulator import run_elf
from serial.urlhandler.protocol_socket import Serial

CHATTER = (
    b"ets Jul 29 2019 12:21:46\r\n\x00rst:0x1 (POWERON_RESET),boot:0x13\xff\x00\r\nentry 0x400806"
)
RECEIVE_BUFFER = 256


def flip(rng, data):
    at = rng.randrange(len(data))
    return data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]


def drop(rng, data):
    at = rng.randrange(len(data))
    return data[:at] + data[at + rng.choice((1, 1, 5, 300)) :]


def double(rng, data):
    at = rng.randrange(len(data))
    return data[: at + rng.choice((1, 1, 300))] + data[at * rng.randrange(2) :]


def chatter(rng, data):
    return CHATTER + data


NOISE = (flip, drop, double, chatter)


class FaultyPort(Serial):
    """`plan` maps the number of a coming write to a fault for it, or for the reply to it."""

    def __init__(self, url, reset):
        super().__init__()
        self.port, self.reset = url, reset
        self.rng, self.injected, self.writes = random.Random(0), Counter(), 0
        self.plan, self.plugged, self.waiting, self.reply_fault = {}, True, b"", None

    def open(self):
        if not self.plugged:
            raise serial.SerialException("no such device")
        super().open()
        self.reset()  # as a board with DTR or RTS wired to its reset pin does
        self.waiting = CHATTER

    def write(self, data):
        self.writes += 1
        side, fault = self.plan.pop(self.writes, (None, None))
        if side == "reply":
            self.reply_fault = fault
        elif side:
            self.injected[getattr(fault, "__name__", side)] += 1
        if side == "request":
            data = fault(self.rng, data)
        elif side == "reset":
            self.reset()
            self.waiting += CHATTER
        elif side == "unplug":
            self.plugged = False
        if not self.plugged or side == "glitch":
            raise serial.SerialException("device disconnected")
        return super().write(data[:RECEIVE_BUFFER])

    def read_until(self, expected, size):
        if not self.waiting:
            data = super().read_until(expected, size)
            if self.reply_fault and len(data) > 1:
                self.injected[f"{self.reply_fault.__name__} reply"] += 1
                data, self.reply_fault = self.reply_fault(self.rng, data), None
            self.waiting = data
        data, zero, self.waiting = self.waiting.partition(expected)
        return data + zero


@contextlib.contextmanager
def faulty_port(image, scenes=None):
    with socket.create_server(("127.0.0.1", 0)) as server:
        board = BOARDS["stm32f405"]
        control = ("-qmp", f"tcp:127.0.0.1:{server.getsockname()[1]},nodelay=on")
        server.settimeout(60)
        with (
            run_elf(
                board._replace(machine=board.machine + control),
                Firmware(image, board).elf(),
                scenes,
            ) as url,
            server.accept()[0] as connection,
            connection.makefile("rw") as qemu,
        ):

            def execute(command, until):
                print(json.dumps({"execute": command}), file=qemu, flush=True)
                while until not in qemu.readline():
                    pass

            execute("qmp_capabilities", '"return"')
            yield FaultyPort(url, lambda: execute("system_reset", '"RESET"'))
