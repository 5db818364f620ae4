"""Frames between hosts are encrypted and authenticated with keys drawn from the society's secret,
so neither the XMPP server nor anyone with an account on it can read, forge or redirect them."""

import binascii
import hmac
import os
from functools import lru_cache

import orjson
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from smartsan.platform.channel import Frame

PREFIX = "smartsan:1 "


def derive(secret: str, purpose: str) -> bytes:
    return hmac.digest(secret.encode(), purpose.encode(), "sha256")


@lru_cache(maxsize=1024)
def _cipher(secret: str, sender: str, receiver: str, boot: str) -> AESGCM:
    """A key per direction and run keeps random nonces far from their birthday bound."""
    return AESGCM(derive(secret, f"frames {sender} {receiver} {boot}"))


def seal(secret: str, sender: str, receiver: str, frame: Frame) -> str:
    nonce = os.urandom(12)
    plain = orjson.dumps(frame[1:-1]) + b"\n" + frame.data
    sealed = nonce + _cipher(secret, sender, receiver, frame.boot).encrypt(nonce, plain, None)
    return f"{PREFIX}{sender} {frame.boot} {binascii.b2a_base64(sealed, newline=False).decode()}"


def unseal(secret: str, receiver: str, text: str) -> tuple[str, Frame] | None:
    """The sender's account and its frame; None for anything not sealed for this receiver."""
    try:
        _, sender, boot, encoded = text.split(" ", 3)
        if len(sender) + len(boot) > 128:
            return None
        sealed = binascii.a2b_base64(encoded)
        plain = _cipher(secret, sender, receiver, boot).decrypt(sealed[:12], sealed[12:], None)
    except (ValueError, InvalidTag):
        return None
    head, _, data = plain.partition(b"\n")
    return sender, Frame._make((boot, *orjson.loads(head), data))
