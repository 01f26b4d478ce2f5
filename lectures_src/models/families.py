"""Mixtures and chains of any family. Latent classes are the categorical mixture."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from ..base import Array, Categories, Columns
from ..emissions import column_number
from ..emissions.base import Emission
from ..emissions.categorical import Categorical
from ..emissions.gaussian import Gaussians
from ..emissions.normal import Normal
from ..emissions.own import Own
from ..emissions.product import Product, product_of
from . import Model, fitted_by
from .goodness import FitTest, g_squared
from .structures import ChainModel, MixtureModel


class _AnyFamily(Model):
    """A model whose ``emissions`` are one family, or several by their columns."""

    emissions: Any

    def _check_emission(self, K: int) -> int:
        self._set(columns=None if self.columns is None else (*map(str, self.columns),))
        if isinstance(self.emissions, Mapping):
            keys = [k if isinstance(k, tuple) else (k,) for k in self.emissions]
            self._set(emissions=dict(zip(keys, self.emissions.values(), strict=True)))
            names = [name for key in keys for name in key]
            if not self.columns and all(isinstance(name, str) for name in names):
                self._set(columns=tuple(names))
        parts = self._parts()
        for columns, emission in parts:
            if emission.shape != (K, len(columns)):
                raise ValueError(
                    f"Each family here needs {K} component(s) for {len(columns)} "
                    "column(s), but one has {} for {}.".format(*emission.shape)
                )
        used = sorted(j for columns, _ in parts for j in columns)
        several = sum(isinstance(emission, Gaussians) for _, emission in parts) > 1
        if used != [*range(len(used))] or several:
            raise ValueError(
                "emissions must give each column to one family, and all Gaussian "
                "columns to the same one."
            )
        return len(used)

    def _parts(self) -> list[tuple[tuple[int, ...], Emission]]:
        K = len(getattr(self, self._probabilities[0]))
        if not isinstance(self.emissions, dict):
            return _as_emission(self.emissions, K, len(self.columns or [0])).parts()
        d, parts = sum(map(len, self.emissions)), []
        for key, family in self.emissions.items():
            columns = (column_number(j, self.columns, d, "emissions") for j in key)
            parts.append((tuple(columns), _as_emission(family, K, len(key))))
        return parts

    def _emission(self) -> Emission:
        return product_of(self._parts())

    def _fields(self, emission: Emission, columns: Columns) -> dict[str, Any]:
        families = {}
        for own, e in emission.parts():
            key = tuple(columns[j] for j in own) if columns else own
            families[key] = _as_family(e)
        # A reader's family does not say how many columns it has, so its key must.
        unnamed = isinstance(emission, Own) and emission.d > 1 and not columns
        keyed = isinstance(emission, Product) or unnamed
        return {"emissions": families if keyed else families.popitem()[1]}

    def __getattr__(self, name: str) -> Any:
        """A parameter of the one family that has it, as ``model.rates``."""
        held = vars(self).get("emissions")
        each = [*held.values()] if isinstance(held, dict) else [held]
        having = [f for f in each if name in getattr(f, "__dataclass_fields__", ())]
        if name in ("means", "variances"):  # which some families only derive
            having = having or [f for f in each if hasattr(f, name)]
        if len(having) > 1:
            raise AttributeError(f"Several families have {name}: see emissions.")
        return getattr(having[0], name) if having else super().__getattribute__(name)


def _as_family(emission: Emission) -> Any:
    """The parameters as a reader sees them."""
    if isinstance(emission, Gaussians):
        return (new := object.__new__(Normal))._with(**new._fields(emission))
    return emission.family() if isinstance(emission, Own) else emission


def _as_emission(family: Any, K: int, d: int) -> Emission:
    if isinstance(family, Normal):
        return family._emission()
    built_in = isinstance(family, Emission)
    return family if built_in else Own(type(family), (family,), K, d)


@fitted_by("fit_mixture(X, n_components, families=...)")
@dataclass(frozen=True, eq=False)
class Mixture(_AnyFamily, MixtureModel):
    """Choose component c with probability ``weights[c]``, then draw from any family.

    Attributes:
        weights: The K components' probabilities.
        emissions: A :class:`Normal`, a :class:`Categorical`, a :class:`Poisson` or a
            family of your own; or a dict that gives one to each column or tuple of
            columns. Given the component, the families are independent. A parameter
            that just one of them has is also the model's, as ``model.rates``.
        columns: The names of the columns, if they have any. A family of your own is
            taken to have one column, unless these or its key say otherwise.

    >>> import lectures_src as ls
    >>> visits = ls.Poisson([[1], [6]])
    >>> smokes = ls.Categorical([[[0.9, 0.1], [0.4, 0.6]]], [["no", "yes"]])
    >>> model = ls.Mixture([0.5, 0.5], {"visits": visits, "smokes": smokes})
    >>> model.impute([[7, None]])
    array([[7.0, 'yes']], dtype=object)
    """

    weights: Array
    emissions: Any
    columns: Columns = None


@fitted_by("fit_hmm(X, n_states, families=...)")
@dataclass(frozen=True, eq=False)
class HMM(_AnyFamily, ChainModel):
    """A hidden Markov model of any family.

    ``initial`` and ``transitions`` are as in :class:`GaussianHMM`, and ``emissions`` as
    in :class:`Mixture`.

    >>> import lectures_src as ls
    >>> model = ls.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], ls.Poisson([[1], [4]]))
    >>> model.filter([0, 1, 6])[:, 1].round(2)
    array([0.05, 0.03, 0.97])
    """

    initial: Array
    transitions: Array
    emissions: Any
    columns: Columns = None

    _memoryless = Mixture


@fitted_by("fit_latent_classes(X, n_classes)")
@dataclass(frozen=True, eq=False)
class LatentClasses(MixtureModel):
    """K classes of respondents, within each of which the d answers are independent.

    ``P(x) = sum_c weights[c] prod_j probabilities[j][c, x_j]``, where the product is
    over the questions that were answered. Methods take answers as
    :func:`fit_latent_classes` does, and match named columns by name.

    ``weights`` are the K classes' probabilities, ``probabilities`` and ``categories``
    are as in :class:`Categorical`, and ``columns`` holds any names of the columns.

    >>> import lectures_src as ls
    >>> tables = [[[0.9, 0.1], [0.3, 0.7]], [[0.6, 0.3, 0.1], [0.1, 0.1, 0.8]]]
    >>> categories = [["no", "yes"], ["bus", "bike", "car"]]
    >>> model = ls.LatentClasses([0.5, 0.5], tables, categories)
    >>> model.responsibilities([["no", None]])
    array([[0.75, 0.25]])
    >>> model.impute([["yes", None]])
    array([['yes', 'car']], dtype=object)
    """

    weights: Array
    probabilities: tuple[Array, ...]
    categories: Categories = field(default=(), metadata={"labels": True})
    columns: Columns = None

    def test_of_fit(
        self, X: ArrayLike, *, sample_weight: ArrayLike | None = None
    ) -> FitTest:
        """Test this fitted model against any distribution of the rows, by G squared.

        ``X`` holds the rows that the model was fitted to, with their ``sample_weight``.
        The p-value needs several rows for each possible pattern of answers, and it
        warns if there are too few.

        >>> import lectures_src as ls
        >>> answers = ls.datasets.load("role_conflict")
        >>> test = ls.fit_latent_classes(answers, 2).model.test_of_fit(answers)
        >>> round(test.chi_square, 2), test.dof
        (2.72, 6)
        """
        return g_squared(self, self._read(X, sample_weight))

    def _check_emission(self, K: int) -> int:
        if (family := self._emission()).shape[0] != K:
            raise ValueError(f"Each table of probabilities must have {K} rows.")
        self._set(**self._fields(family, None))
        return family.shape[1]

    def _emission(self) -> Categorical:
        return Categorical(self.probabilities, self.categories)

    def _fields(self, emission: Categorical, columns: Columns) -> dict[str, Any]:
        return {k: getattr(emission, k) for k in ("probabilities", "categories")}
