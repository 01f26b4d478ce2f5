"""A subclass's own E-step sees the reader's X, and loses nothing by it."""

import numpy as np
import pandas as pd
import pytest

import lectures_src as ls

FRAME = pd.DataFrame({"a": [0.0, 1, 4]})


def test_weights_that_would_be_ignored_are_refused():
    class Own(ls.Gaussian):
        def e_step(self, X):
            return None, self.logpdf(X).sum()

    with pytest.raises(ValueError, match="would be ignored"):
        ls.run_em(Own([0], [[1]]), FRAME, sample_weight=[1, 2, 5], max_iter=0, tol=0)


@pytest.mark.parametrize("factor", [None, 2])
def test_the_inherited_e_step_finds_the_weights(factor):
    class Own(ls.Gaussian):
        def e_step(self, X):
            assert X is FRAME
            return super().e_step(X * factor if factor else X)

    class Further(Own):
        pass

    fit = ls.run_em(Further([0], [[1]]), FRAME, True, sample_weight=[1, 2, 5])
    assert fit.model.mean == pytest.approx([2.75 * (factor or 1)])
    assert fit.bic == pytest.approx(-2 * fit.log_likelihood + 2 * np.log(8))
    assert ls.Gaussian([0], [[1]]).e_step([0, 1])[0].N.tolist() == [2]
