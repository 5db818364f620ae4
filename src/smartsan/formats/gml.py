"""GML graphs, repeated edges included. A node is known by its `id`; its `label` is kept apart."""

import html
import re
from collections.abc import Iterator

from smartsan.formats.graph_parts import GraphParts, edge_weight
from smartsan.model.errors import InputError
from smartsan.model.graphs import Graph

MAX_NESTING = 64

_BARE = r'[^\s\[\]"]++'
_TOKEN = re.compile(
    # The usual edge is one match, which makes a large file three times quicker to read.
    rf"\s*+(?:edge\s*+\[\s*+source\s++(?P<source>{_BARE})\s++target\s++(?P<target>{_BARE})"
    rf"(?:\s++(?:weight|value)\s++(?P<weight>\d++(?:\.\d++)?))?\s*+(?P<edge>\])"
    r"|(?P<key>[A-Za-z_][\w.-]*+)"
    rf'(?:\s*+(?P<open>\[)|\s*+"(?P<text>[^"]*+)"|\s++(?P<bare>{_BARE}))'
    r"|(?P<close>\])|(?P<comment>#.*)|(?P<wrong>\S{1,20})|\Z)"
)


class _Reader(GraphParts):
    position = 0
    """Where the text that is being read begins."""

    def read(self, text: str) -> None:
        for kind, fields in self._records(text):
            if kind == "node":
                self._node(fields)
            elif kind == "edge":
                self._edge(fields)
            else:
                self.directed = fields.get("directed", "0").lower() in ("1", "true")
        if self.directed is None:
            raise ValueError("no 'graph [ ... ]' in the file")

    def _records(self, text: str) -> Iterator[tuple[str, dict[str, str]]]:
        """The nodes and unusual edges, then the graph, each with its plain fields."""
        stack: list[tuple[str, dict[str, str], int]] = [("", {}, 0)]
        in_graph = False
        for token in _TOKEN.finditer(text):
            kind = token.lastgroup
            if kind == "edge" and in_graph:
                source, target, weight = token.group(1, 2, 3)
                self.sources.append(source)
                self.targets.append(target)
                self.weights.append(float(weight) if weight else 1.0)
            elif kind in ("text", "bare"):
                stack[-1][1][token["key"].lower()] = html.unescape(token[kind])
            elif kind == "open":
                self.position = token.start("key")
                stack.append((token["key"].lower(), {}, self.position))
                if len(stack) > MAX_NESTING:
                    raise ValueError(f"lists are nested more than {MAX_NESTING} deep")
                in_graph = len(stack) == 2 and stack[1][0] == "graph"
                if in_graph and self.directed is not None:
                    raise ValueError("a second graph; give one graph to a file")
            elif kind == "close" and len(stack) > 1:
                name, fields, self.position = stack.pop()
                was_graph, in_graph = in_graph, len(stack) == 2 and stack[1][0] == "graph"
                if was_graph or (in_graph and name in ("node", "edge")):
                    yield name, fields
            elif kind in ("close", "wrong"):
                self.position = token.start(kind)
                raise ValueError(f"expected a key and its value, found {token[kind]!r}")
        if len(stack) > 1:
            name, _, self.position = stack[-1]
            raise ValueError(f"'{name} [' is never closed; is the file cut short?")

    def _node(self, fields: dict[str, str]) -> None:
        if "id" not in fields:
            raise ValueError("a node has no id")
        self.add_node(fields["id"])
        if "label" in fields:
            self.labels[fields["id"]] = fields["label"]

    def _edge(self, fields: dict[str, str]) -> None:
        if "source" not in fields or "target" not in fields:
            raise ValueError("an edge needs a source and a target")
        self.sources.append(fields["source"])
        self.targets.append(fields["target"])
        self.weights.append(edge_weight(fields.get("weight", fields.get("value", "1"))))


def parse_gml(text: str, name: str) -> Graph[str]:
    gml = _Reader()
    try:
        gml.read(text)
    except ValueError as error:
        line = text.count("\n", 0, gml.position) + 1
        raise InputError(f"{name}, line {line}: {error}") from None
    return gml.graph(name)
