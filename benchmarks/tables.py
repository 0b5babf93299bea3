"""Covariates, missing responses and preprocessing, each beside what it should be measured against."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import IterativeImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from pcr_notes import PCRCV, LowRankImputer, load_tecator
from pcr_notes.base.checks import Array

from .measure import Row, data, seconds, versus

quick = partial(seconds, budget=0.5)
AT_MOST_TWICE = 0.5  # the target for the plain fit's time over ours


def _shapes() -> Iterator[tuple[str, Array, Array, int | None]]:
    meat = load_tecator(distinct=True)
    yield "Tecator, M all", meat.X, np.c_[meat.water, meat.fat, meat.protein], None
    for n, N, M in [(60, 401, 20), (200, 1000, 30), (1000, 3000, 30), (50_000, 300, 50)]:
        yield f"{n:,} x {N:,}, M {M}", *data(n, N, responses=3), M


def _adjusted() -> Iterator[Row]:
    for shape, X, Y, M in _shapes():
        plain = quick(partial(PCRCV(M).fit, X, Y))
        extra = np.random.default_rng(0).normal(size=(len(X), 3))
        with_covariates = partial(PCRCV(M, covariates=[0, 1, 2]).fit, np.c_[extra, X], Y)
        with_gaps = partial(PCRCV(M).fit, X, np.where(extra > 0.85, np.nan, Y))
        for name, call in [("3 covariates", with_covariates), ("3 responses, 20% gaps", with_gaps)]:
            yield versus(f"{name}, {shape}", quick(call), "the plain fit", plain, AT_MOST_TWICE)


def _preprocessed() -> Iterator[Row]:
    X, Y = data(200, 1000)
    y = Y[:, 0]
    plain = quick(partial(PCRCV(20, cv=10).fit, X, y))
    stateless = quick(partial(PCRCV(20, cv=10, preprocess=FunctionTransformer()).fit, X, y))
    yield versus(
        "a step that learns nothing, 200 x 1,000", stateless, "the plain fit", plain, AT_MOST_TWICE
    )

    best = SelectKBest(f_regression, k=100)
    pipeline = make_pipeline(best, StandardScaler(), PCA(svd_solver="full"), LinearRegression())
    search = GridSearchCV(pipeline, {"pca__n_components": range(1, 21)}, cv=10)
    ours = quick(partial(PCRCV(20, cv=10, preprocess=best).fit, X, y))
    yield versus(
        "SelectKBest, 200 x 1,000, 10-fold", ours, "grid search", quick(partial(search.fit, X, y))
    )


def _imputed() -> Iterator[Row]:
    for shape, X in [("Tecator", load_tecator(distinct=True).X), ("5,000 x 40", data(5000, 40)[0])]:
        gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)
        ours = quick(partial(LowRankImputer().fit_transform, gappy))
        theirs = quick(partial(IterativeImputer().fit_transform, gappy))
        yield versus(f"LowRankImputer, {shape}, 5% gaps", ours, "IterativeImputer", theirs, 1)


def tables() -> Iterator[Row]:
    yield from _adjusted()
    yield from _preprocessed()
    yield from _imputed()
