"""The package's Jinja templates."""

import jinja2

_environment = jinja2.Environment(
    loader=jinja2.PackageLoader("inkmote", "."),
    autoescape=jinja2.select_autoescape(["html.jinja"]),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)


def render(template: str, **values: object) -> str:
    return _environment.get_template(f"{template}.jinja").render(values)
