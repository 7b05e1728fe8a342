"""What other installed packages add, through entry points."""

from typing import Any

from robot.errors import InputError


def plugin_names(group: str) -> list[str]:
    from importlib.metadata import entry_points  # it takes as long as a short command

    return sorted(entry_points(group=group).names)


def load_plugin(group: str, name: str) -> Any:
    """Raises InputError."""
    from importlib.metadata import entry_points

    point = entry_points(group=group)[name]
    try:
        return point.load()
    except Exception as error:
        raise InputError(
            f"{point.value}: this plug-in of {group} cannot be loaded ({type(error).__name__}: {error}). "
            "Mend it, or uninstall it."
        ) from error
