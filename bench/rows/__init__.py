"""Each module here lists its rows as ROWS."""

from importlib import import_module
from pkgutil import iter_modules

from bench.row import Row


def all_rows() -> dict[str, Row]:
    """Every row, by name."""
    modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
    return {row.name: row for module in modules for row in getattr(module, "ROWS", [])}
