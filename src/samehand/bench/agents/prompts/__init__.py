"""What the agents are told."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samehand.routes.fencing import fence

if TYPE_CHECKING:
    from jinja2 import Template


def render(template: str, /, **values: Any) -> str:
    return _template(template).render(**values)


@cache
def _template(name: str) -> "Template":
    from jinja2 import Environment, StrictUndefined

    jinja = Environment(undefined=StrictUndefined, trim_blocks=True)
    jinja.filters["fence"] = fence
    return jinja.from_string(Path(__file__).with_name(f"{name}.md.j2").read_text(encoding="utf-8"))
