"""A model as a point in space, so that SQUAREM can extrapolate its path.

A model may choose the coordinates, with ``to_vector`` and ``from_vector``. If it does
not, they are the numbers in the fields of its dataclass.
"""

from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from .._base.types import Array
from .protocol import takes


def to_vectors(path: list[Any], data: Any) -> list[Array]:
    """The coordinates of each model on a path."""
    like = path[-1]  # a start may hold the integer 1 where later models hold floats
    if has_coordinates(like):
        return [np.asarray(m.to_vector(**_data_for(m, data))) for m in path]
    names = float_fields(like)
    parts = [[np.asarray(getattr(m, f), float) for f in names] for m in path]
    return [np.concatenate(values, axis=None) for values in parts]


def from_vector(vector: Array, like: Any, data: Any) -> Any:
    """The model at these coordinates, with the shape of ``like``."""
    if has_coordinates(like):
        return like.from_vector(vector, **_data_for(like, data))
    new: dict[str, Any] = {}
    for name in float_fields(like):
        old = np.asarray(getattr(like, name))
        part, vector = vector[: old.size], vector[old.size :]
        value = _kept_in_range(part.reshape(old.shape), old)
        new[name] = value if old.ndim else value[()]
    return replace(like, **new)


def has_coordinates(model: Any) -> bool:
    return hasattr(model, "to_vector") and hasattr(model, "from_vector")


def float_fields(model: Any) -> list[str]:
    """The fields that hold a float or an array of floats. Others are settings."""
    names = [f.name for f in fields(model) if f.init] if is_dataclass(model) else []
    return [name for name in names if _is_float(getattr(model, name))]


def _is_float(value: Any) -> bool:
    if isinstance(value, list | tuple):  # of numbers, or of rows of one length
        return all(map(_is_float, value)) and len(set(map(np.shape, value))) == 1
    numeric = isinstance(value, float | np.floating | np.ndarray)
    return numeric and np.asarray(value).dtype.kind == "f"


def _kept_in_range(new: Array, old: Array) -> Array:
    """Stop short of 0 and of 1, since any number might be a variance or a probability.

    A weight below zero can give a finite "likelihood" higher than any true one, so the
    objective alone cannot refuse it. A number that may cross does so by a plain step.
    """
    new = np.where(new * old <= 0, old / 10, new)
    return np.where((new - 1) * (old - 1) < 0, 1 + (old - 1) / 10, new)


def _data_for(model: Any, data: Any) -> dict[str, Any]:
    """Coordinates may depend on the data, as standard units do."""
    wanted = takes(model.to_vector, "data") and takes(model.from_vector, "data")
    return {"data": data} if wanted else {}
