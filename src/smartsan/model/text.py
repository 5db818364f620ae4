"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot forge a line or a colour."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\u200d" else repr(c)[1:-1] for c in text)
