"""A Matplotlib figure as inline SVG that the page's style sheet colours, and whose dots are links.

Every figure is as narrow as a phone, so that its words are never scaled down out of reading.
"""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from lxml import etree
from markupsafe import Markup

from samehand.report.plain import printable

if TYPE_CHECKING:
    from matplotlib.artist import Artist

WIDTH = 360
_SVG, _HREF = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_ANCHOR = re.compile(r"text-anchor: (\w+)")
_SHAPES = {"own": "o", "other": "D", "missing": "X"}


class Link(NamedTuple):
    target: str
    title: str


@dataclass(frozen=True)
class _Role:
    classes: str
    text: str | None = None
    links: Sequence[Link] = ()
    size: float | None = None  # of its dots


@contextmanager
def own_settings() -> Iterator[None]:
    """A user's matplotlibrc has no say in a page."""
    from matplotlib import style

    with style.context(["default", {"svg.fonttype": "none"}]):
        yield


class Canvas:
    """`box` is the margin of the axes in points: left, top, right, bottom."""

    def __init__(
        self,
        height: float,
        box: tuple[float, float, float, float],
        xlim: tuple[float, float],
        ylim: tuple[float, float],
    ) -> None:
        from matplotlib.figure import Figure

        left, top, right, bottom = box
        self._height = height
        self._roles: dict[str, _Role] = {}
        self._figure = Figure(figsize=(WIDTH / 72, height / 72), frameon=False)
        across, up = WIDTH - left - right, height - top - bottom
        self._axes = self._figure.add_axes(
            (left / WIDTH, bottom / height, across / WIDTH, up / height), xlim=xlim, ylim=ylim
        )
        self._axes.set_axis_off()

    def _tag(self, artist: "Artist", role: _Role) -> None:
        artist.set(gid=f"role{len(self._roles)}", clip_on=False, zorder=len(self._roles))
        self._roles[str(artist.get_gid())] = role

    def text(self, x: float, y: float, text: str, classes: str = "", align: str = "left") -> None:
        # The words go in afterwards: the browser has the fonts, and no name can be read as TeX.
        self._tag(self._axes.text(x, y, "x", ha=align), _Role(classes, text))

    def lines(self, lines: Sequence[Sequence[tuple[float, float]]], classes: str) -> None:
        gap = (float("nan"), float("nan"))
        if points := [point for line in lines for point in (*line, gap)]:
            self._plot(points, _Role(f"line {classes}"), linestyle="-", marker="")

    def dots(
        self,
        points: Sequence[tuple[float, float]],
        kind: str,
        links: Sequence[Link] = (),
        size: float = 6.5,
        crowded: bool = False,
    ) -> None:
        if points:
            shape, size = _SHAPES[kind], size * {"own": 1, "other": 0.8, "missing": 1.25}[kind]
            role = _Role(f"dots {kind}" + " crowded" * crowded, links=links, size=size)
            self._plot(points, role, linestyle="", marker=shape, markersize=size)

    def _plot(self, points: Sequence[tuple[float, float]], role: _Role, **style: Any) -> None:
        (artist,) = self._axes.plot(*zip(*points, strict=True), **style)
        self._tag(artist, role)

    def svg(self, label: str) -> Markup:
        drawn = io.BytesIO()
        self._figure.savefig(drawn, format="svg")
        figure = etree.fromstring(drawn.getvalue(), etree.XMLParser(remove_blank_text=True))
        linked = any(role.links for role in self._roles.values())
        root = etree.Element("svg", viewBox=f"0 0 {WIDTH} {self._height:g}")
        root.attrib.update({"role": "group" if linked else "img", "aria-label": _clean(label)})
        markers = {path.get("id", ""): path.get("d", "") for path in figure.iter(f"{_SVG}path")}
        for group in figure.iter(f"{_SVG}g"):
            if role := self._roles.get(group.get("id", "")):
                _restyle(group, role, markers, etree.SubElement(root, "g", {"class": role.classes}))
        return Markup(etree.tostring(root, encoding="unicode"))


def _clean(text: str) -> str:
    return _NOT_XML.sub("\ufffd", printable(text))


def _restyle(
    drawn: etree._Element, role: _Role, markers: Mapping[str, str], group: etree._Element
) -> None:
    """Keep the geometry alone: the content security policy admits no style attribute."""
    if role.text is not None:
        source = next(drawn.iter(f"{_SVG}text"))
        anchor = _ANCHOR.search(source.get("style", ""))
        place = {"x": source.get("x", ""), "y": source.get("y", "")}
        words = etree.SubElement(
            group, "text", place | {"text-anchor": anchor[1] if anchor else "start"}
        )
        words.text = _clean(role.text)
        return
    if role.size is None:
        for path in drawn.iter(f"{_SVG}path"):
            etree.SubElement(group, "path", d=" ".join(path.get("d", "").split()))
        return
    # Each dot gets its own shape: Matplotlib's references to one make a shadow tree apiece.
    uses = list(drawn.iter(f"{_SVG}use"))
    outline = markers[uses[0].get(_HREF, "").removeprefix("#")]
    is_round = "C" in outline
    shape = {"r": f"{role.size / 2:g}"} if is_round else {"d": _short(outline)}
    holders = [_anchor(group, link) for link in role.links] or [group] * len(uses)
    for use, holder in zip(uses, holders, strict=True):
        x, y = (float(use.get(axis, 0)) for axis in "xy")
        moved = f"translate({x:.1f} {y:.1f})"
        etree.SubElement(holder, "circle" if is_round else "path", shape, transform=moved)


def _short(outline: str) -> str:
    return re.sub(r"(\.\d)\d+", r"\1", " ".join(outline.split()))


def _anchor(group: etree._Element, link: Link) -> etree._Element:
    anchor = etree.SubElement(group, "a", href=f"#{link.target}")
    etree.SubElement(anchor, "title").text = _clean(link.title)
    return anchor
