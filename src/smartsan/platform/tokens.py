"""Tokens are random and long, so a plain hash keeps them safe in the store."""

import hashlib
import secrets


def new_token() -> str:
    """The prefix lets logs and secret scanners recognise one."""
    return f"ss_{secrets.token_urlsafe(32)}"


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
