"""GraphML graphs, read as a stream. Nested graphs are flattened."""

from xml.parsers import expat

import numpy as np

from smartsan.formats.graph_parts import GraphParts, edge_weight
from smartsan.model.errors import InputError
from smartsan.model.graphs import Graph


class _Reader(GraphParts):
    def __init__(self) -> None:
        super().__init__()
        self.undirected: list[bool] = []
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._root
        self.parser.EntityDeclHandler = self._refuse_entity
        self._weight_keys: dict[str, str] = {}
        self._label_keys: set[str] = set()
        self._defaults: dict[str, str] = {}
        self._default_weight = 1.0
        self._owner = self._key = self._node = ""
        self._text: list[str] = []

    def _root(self, tag: str, _: dict[str, str]) -> None:
        """GEXF and XGMML have nodes and edges too, but say otherwise which way those run."""
        if tag != "graphml":
            raise ValueError(f"<{tag[:40]}> is not GraphML; export the graph as GraphML or GML")
        self.parser.StartElementHandler = self._start

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "edge":
            self._owner = tag
            directed = attributes.get("directed")
            self.undirected.append(directed in ("false", "0") if directed else not self.directed)
            self.sources.append(attributes["source"])
            self.targets.append(attributes["target"])
            weight = attributes.get("weight")
            self.weights.append(edge_weight(weight) if weight else self._default_weight)
        elif tag == "data":
            key = attributes["key"]
            if (self._owner == "edge" and key in self._weight_keys) or (
                self._owner == "node" and key in self._label_keys
            ):
                self._collect_text()
        elif tag == "node":
            self._owner, self._node = tag, attributes["id"]
            self.add_node(self._node)
        elif tag == "key":
            self._declare(attributes)
        elif tag == "default" and self._key in self._weight_keys:
            self._collect_text()
        elif tag == "graph":
            self._begin(attributes)
        elif tag == "hyperedge":
            raise ValueError("a hyperedge; only edges between two nodes can be read")

    def _declare(self, attributes: dict[str, str]) -> None:
        self._owner, self._key = "key", attributes["id"]
        name, domain = attributes.get("attr.name", self._key).lower(), attributes.get("for", "all")
        if name in ("weight", "value") and domain in ("edge", "all"):
            # NetworkX declares one key for whole weights and another for the rest.
            self._weight_keys[self._key] = name
        elif name in ("label", "name") and domain in ("node", "all"):
            self._label_keys.add(self._key)

    def _begin(self, attributes: dict[str, str]) -> None:
        self._owner = "graph"
        if self.directed is not None:
            return
        self.directed = attributes.get("edgedefault", "undirected").lower() == "directed"
        if "weight" in self._weight_keys.values():
            self._weight_keys = {k: n for k, n in self._weight_keys.items() if n == "weight"}
        for key in self._weight_keys.keys() & self._defaults.keys():
            self._default_weight = edge_weight(self._defaults[key])

    def _collect_text(self) -> None:
        self.parser.CharacterDataHandler = self._text.append
        self.parser.EndElementHandler = self._keep_text

    def _keep_text(self, _: str) -> None:
        self.parser.CharacterDataHandler = self.parser.EndElementHandler = None
        text = "".join(self._text).strip()
        self._text.clear()
        if not text:
            return
        if self._owner == "edge":
            self.weights[-1] = edge_weight(text)
        elif self._owner == "node":
            self.labels[self._node] = text
        else:
            self._defaults[self._key] = text

    def _refuse_entity(self, *_: object) -> None:
        raise ValueError("the file declares XML entities, which GraphML does not use")


def parse_graphml(text: str, name: str) -> Graph[str]:
    xml = _Reader()
    try:
        xml.parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(f"{name}, line {error.lineno}: {expat.ErrorString(error.code)}") from None
    except (ValueError, KeyError) as error:
        cause = f"the attribute {error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{name}, line {xml.parser.CurrentLineNumber}: {cause}") from None
    if xml.directed is None:
        raise InputError(f"{name}: no <graph> in the file")
    graph = xml.graph(name)
    return graph.with_undirected(np.array(xml.undirected)) if xml.undirected else graph
