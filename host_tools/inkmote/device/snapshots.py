"""A network camera's snapshot address, as a camera."""

import http.client
import time
import urllib.error
import urllib.request
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from inkmote.device.cameras import LARGEST_PICTURE, Camera, Hiccup
from inkmote.errors import InkmoteError

PATIENCE = 20.0  # seconds for one picture
KEPT_IN_ADDRESS = "%/?=&:@+,;$!*'()[]"


def _opener(root: str, user: str | None, password: str | None) -> urllib.request.OpenerDirector:
    """No proxy, which would get the password and could not reach a camera at home."""
    passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    if user is not None:
        passwords.add_password(None, root, unquote(user), unquote(password or ""))
    return urllib.request.build_opener(
        urllib.request.ProxyHandler({}),
        urllib.request.HTTPDigestAuthHandler(passwords),
        urllib.request.HTTPBasicAuthHandler(passwords),
    )


def _body(response: http.client.HTTPResponse, root: str) -> bytes:
    if response.headers.get_content_maintype() in ("multipart", "video"):
        raise InkmoteError(f"{root}: that address is a stream; give the one for a single picture")
    body, deadline = bytearray(), time.monotonic() + PATIENCE
    while len(body) <= LARGEST_PICTURE and (part := response.read1(1 << 16)):
        body += part
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    return bytes(body)


def snapshot_camera(url: str) -> tuple[Camera, str]:
    """Also returns a name for messages, without the password or a token."""
    try:
        parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise InkmoteError(
            "--url takes a snapshot's address, such as http://USER:PASSWORD@camera.local:8080/; "
            "in a password, write / ? # as %2F %3F %23"
        )
    root = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    address = root + quote(urlunsplit(("", "", parts.path, parts.query, "")), KEPT_IN_ADDRESS)

    def take() -> bytes:
        request = urllib.request.Request(address, headers={"Cache-Control": "no-cache"})
        opener = _opener(root, parts.username, parts.password)
        try:
            with opener.open(request, timeout=PATIENCE) as response:
                return _body(response, root)
        except urllib.error.HTTPError as error:
            error.close()
            remedy = (
                "give the right user and password, as in http://USER:PASSWORD@HOST/PATH"
                if error.code in (401, 403)
                else "open the address in a browser"
            )
            kind = Hiccup if error.code >= 500 else InkmoteError
            raise kind(f"{root}: the camera answers with status {error.code}; {remedy}") from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Hiccup(
                f"{root}: no picture ({getattr(error, 'reason', error)}); "
                "check the address, and that the camera is on"
            ) from None

    return take, root
