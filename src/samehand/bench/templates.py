"""The prompts, which are template files in prompts/."""

import functools
from typing import TYPE_CHECKING, Any

from samehand.routes.fencing import fence

if TYPE_CHECKING:
    from jinja2 import Environment


@functools.cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("samehand.bench", "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["fence"] = fence
    return environment


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(f"{template}.md.j2").render(**values)
