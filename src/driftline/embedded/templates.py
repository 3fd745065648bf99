"""Renders the package's SQL models with Jinja alone.

Templates get this part of dbt's context, and no more: `adapter.get_driftline_host`, `adapter.type`,
`context`, `driftline`, `execute`, `ref` and `return`.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any, NoReturn

from jinja2 import Environment, Template
from jinja2.runtime import Macro

from driftline.embedded.package import list_model_files, read_text
from driftline.engines.dialects import DUCKDB
from driftline.package_files import PACKAGE_DIRECTORY
from driftline.runtime.template_host import TemplateHost
from driftline.runtime.workspace import name_work_table

# The other macros are materializations and tests, which only dbt runs.
MACRO_FILES = ("host.sql", "statistics/*.sql")
ENVIRONMENT = Environment(extensions=["jinja2.ext.do"])


class MacroReturn(Exception):
    """Carries the value of dbt's `return` out of a macro."""


class ModelRenderer:
    """Renders one model at a time."""

    def __init__(self) -> None:
        self._host: TemplateHost | None = None
        macros: dict[str, Callable[..., Any]] = {}
        self._context = {
            "adapter": SimpleNamespace(
                type=lambda: DUCKDB.name,
                get_driftline_host=lambda *_: self._host,
            ),
            "context": None,
            "driftline": macros,
            "execute": True,
            "ref": name_work_table,
            "return": _raise_return,
        }
        for pattern in MACRO_FILES:
            for file in PACKAGE_DIRECTORY.glob(f"macros/{pattern}"):
                module = self._load_template(file).module
                macros |= {
                    name: _catch_return(value)
                    for name, value in vars(module).items()
                    if isinstance(value, Macro)
                }

    def render(self, host: TemplateHost) -> str:
        """Return the compiled SQL of the host's model."""
        self._host = host
        return self._load_template(list_model_files()[host.model.name]).render()

    def _load_template(self, file: Path) -> Template:
        return Template.from_code(
            ENVIRONMENT, _compile_template(file), ENVIRONMENT.make_globals(self._context)
        )


@cache
def _compile_template(file: Path) -> CodeType:
    return ENVIRONMENT.compile(read_text(file), file.name, str(file))


def _raise_return(value: object) -> NoReturn:
    raise MacroReturn(value)


def _catch_return(macro: Macro) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return macro(*arguments, **keywords)
        except MacroReturn as result:
            return result.args[0]

    return call
