"""The protocol's encodings: frames, and run-length chunks of pixels."""

import re
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from cobs import cobs

from inkmote.core._c import lib

HEADER, WORD = struct.Struct("<B?hI"), struct.Struct("<I")
RUN = re.compile(rb"(.)\1{2,127}", re.DOTALL)
CHUNK_PIXELS = 2048  # bounds the work, and so the wait, for one chunk


class Message(NamedTuple):
    type: int
    is_reply: bool
    status: int
    sequence: int
    payload: bytes = b""


def encode_frame(message: Message) -> bytes:
    body = HEADER.pack(*message[:4]) + message.payload
    return b"\0" + bytes(cobs.encode(body + WORD.pack(zlib.crc32(body)))) + b"\0"


def decode_frame(frame: bytes) -> Message | None:
    """Takes the bytes between two zeros. None if they are damaged."""
    try:
        content = cobs.decode(frame)
    except cobs.DecodeError:
        return None
    body, crc = content[: -WORD.size], content[-WORD.size :]
    if len(body) < HEADER.size or crc != WORD.pack(zlib.crc32(body)):
        return None
    return Message._make((*HEADER.unpack_from(body), body[HEADER.size :]))


def data_chunks(pixels: bytes) -> Iterator[bytes]:
    """Each is its offset, then whole PackBits runs. Clean print shrinks to about a third."""
    at = 0
    while at < len(pixels):
        chunk, end = bytearray(WORD.pack(at)), min(at + CHUNK_PIXELS, len(pixels))
        while at < end and (room := lib.LINK_PAYLOAD - len(chunk) - 1) > 0:
            stop = min(at + min(room, 128), end)
            if run := RUN.match(pixels, at, end):
                chunk += bytes((257 - len(run[0]), pixels[at]))
                at = run.end()
                continue
            if run := RUN.search(pixels, at, stop):
                stop = run.start()
            chunk += bytes((stop - at - 1,)) + pixels[at:stop]
            at = stop
        yield bytes(chunk)
