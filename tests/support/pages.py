"""Reads report.html back, as its reader does, and conformers.tsv."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path


@dataclass
class Node:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        for child in self.children:
            if isinstance(child, Node):
                yield child
                yield from child.walk()

    def all(self, tag: str = "", kind: str = "") -> list["Node"]:
        return [
            node
            for node in self.walk()
            if tag in ("", node.tag)
            and set(kind.split()) <= set(node.attributes.get("class", "").split())
        ]

    def part(self, name: str) -> "Node":
        (found,) = (node for node in self.walk() if node.attributes.get("id") == name)
        return found

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    def rows(self) -> list[list[str]]:
        return [[cell.text.strip() for cell in row.children] for row in self.all("tr")]


class Parser(HTMLParser):
    """Strict: every element is closed, in order, but for those that HTML lets stay open."""

    def __init__(self):
        super().__init__()
        self.open = [Node("", {})]

    def close_value(self):
        if self.open[-1].tag == "dd":
            self.open.pop()

    def handle_starttag(self, tag, attrs):
        if tag == "dt":
            self.close_value()
        node = Node(tag, dict(attrs))
        self.open[-1].children.append(node)
        if tag != "meta":
            self.open.append(node)

    def handle_endtag(self, tag):
        if tag == "dl":
            self.close_value()
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def page_of(out: Path) -> Node:
    parser = Parser()
    parser.feed((out / "report.html").read_text(encoding="utf-8"))
    (page,) = parser.open
    for node in page.all("svg"):
        for shape in node.walk():
            assert not re.search(r"\b(nan|inf)", " ".join(shape.attributes.values()))
    return page


def number(text: str) -> float:
    return float(text.split()[0].replace("\N{MINUS SIGN}", "-").replace(",", ""))


def facts_of(page: Node) -> dict[str, str]:
    pairs = zip(page.all("dt"), page.all("dd"), strict=True)
    return {name.text: value.text.strip() for name, value in pairs}


class Plot:
    """Reads values back from pixels by the labels of the axes, as a reader does."""

    def __init__(self, figure: Node):
        self.svg = figure.all("svg")[0]
        self.ticks = {
            axis: [
                (float(tick.attributes[axis]), number(tick.text))
                for tick in self.svg.all("g", axis)[0].all("text")
            ]
            for axis in "xy"
        }

    def value(self, axis: str, pixel: str) -> float:
        (start, low), *_, (end, high) = self.ticks[axis]
        return low + (float(pixel) - start) * (high - low) / (end - start)

    def pixel_size(self, axis: str) -> float:
        return abs(self.value(axis, "1") - self.value(axis, "0"))

    def point(self, x: str, y: str) -> tuple[float, float]:
        return self.value("x", x), self.value("y", y)

    def lines(self, kind: str) -> list[list[tuple[float, float]]]:
        lines = (line.attributes["points"].split() for line in self.svg.all("polyline", kind))
        return [[self.point(*vertex.split(",")) for vertex in line] for line in lines]

    def dots(self, kind: str) -> list[tuple[float, float]]:
        (group,) = self.svg.all("g", f"dots {kind}")
        return [self.point(dot.attributes["cx"], dot.attributes["cy"]) for dot in group.walk()]

    def shows(self, drawn, expected) -> bool:
        return all(
            abs(x - true_x) < self.pixel_size("x") / 2
            and abs(y - true_y) < self.pixel_size("y") / 2
            for (x, y), (true_x, true_y) in zip(drawn, expected, strict=True)
        )


def plots_of(page: Node, section: str) -> list[Plot]:
    return [Plot(figure) for figure in page.part(section).all("figure")]


def conformers_of(out: Path) -> list[dict[str, str]]:
    with (out / "conformers.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
