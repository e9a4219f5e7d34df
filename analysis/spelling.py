"""An estimator, or any other setting, as text that tells it from others."""

from collections.abc import Mapping
from inspect import isclass, isroutine, signature
from typing import Any


def in_full(value: Any) -> str:
    """Like `repr`, on one line, but scikit-learn and numpy leave nothing out of what is long."""
    if isclass(value) or isroutine(value):
        name = f"{getattr(value, '__module__', None)}.{value.__qualname__}"
        return repr(value) if "<" in name else name  # only its address tells one lambda from another
    if hasattr(value, "get_params"):
        return f"{type(value).__name__}({', '.join(_settings(value))})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{in_full(key)}: {in_full(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(in_full, value))}]"
    if isinstance(value, tuple):
        inside = ", ".join(map(in_full, value))
        return f"({inside},)" if len(value) == 1 else f"({inside})"
    if is_array(value):
        return in_full(value.tolist())
    return repr(value)


def _settings(estimator: Any) -> list[str]:
    """Those that differ from the defaults, which the recorded version of its package settles."""
    defaults = {name: in_full(each.default) for name, each in signature(type(estimator)).parameters.items()}
    settings = {name: in_full(value) for name, value in sorted(estimator.get_params(deep=False).items())}
    return [f"{name}={text}" for name, text in settings.items() if text != defaults.get(name)]


def is_array(value: Any) -> bool:
    """Whether it is one of numpy's arrays or numbers."""
    return hasattr(value, "tolist") and not isclass(value)
