"""Addresses as they are typed, and ports that may be taken."""

import errno
import socket

from smartsan.model.errors import InputError


def parse_addresses(text: str) -> tuple[tuple[str, int], ...]:
    addresses = []
    for address in text.replace(" ", "").split(","):
        host, _, port = address.rpartition(":") if ":" in address else (address, "", "5222")
        if not host or not port.isdecimal() or not 0 < int(port) < 65536:
            raise InputError(f"--xmpp {text}: write it like localhost:5222")
        addresses.append((host.strip("[]"), int(port)))
    return tuple(addresses)


def listen(address: str, port: int, option: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        return socket.create_server((address, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0].lower()
        of_port = error.errno in (errno.EADDRINUSE, errno.EACCES)
        way = f"another port with {option}" if of_port else "this machine's address with --bind"
        raise InputError(f"cannot listen on {address}:{port} ({cause}); choose {way}") from None
