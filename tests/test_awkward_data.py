"""Awkward but valid data give a plain refit's answer, on every route."""

import itertools

import numpy as np
import plain
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold, LeaveOneOut

from pcr_notes import PCR, PCRCV, load_tecator, pcr_path


def fit(route, X, y=None, **arguments):
    return route.PCRCV(cv=route.splits, scale=route.scale).fit(
        X, route.y if y is None else y, **arguments
    )


def matches_refit(route, X, y=None, rtol=1e-9, w=None, cutoff=1e-12):
    y = route.y if y is None else y
    model = fit(route, X, y, sample_weight=w)
    assert_allclose(model.cv_rmse_, plain.curve(X, y, route.splits, route.scale, w, cutoff), rtol=rtol)
    return model


def test_clean(route):
    matches_refit(route, route.X)


def test_large_offset(route):
    clean, moved = fit(route, route.X), fit(route, route.X + 1e8)
    assert_allclose(moved.cv_rmse_, clean.cv_rmse_, rtol=1e-5)
    assert_allclose(moved.coef_, clean.coef_, atol=1e-5)


@pytest.mark.parametrize(
    ("a", "b"), [(1e-12, 1e-9), (1e150, 1), (1e-200, 1e-200), (1e250, 1e200), (1e25, 1e-25)]
)
def test_tiny_or_huge_units(route, a, b):
    clean, scaled = fit(route, route.X), fit(route, route.X * a, route.y * b)
    assert scaled.n_components_ == clean.n_components_
    assert_allclose(scaled.cv_rmse_ / b, clean.cv_rmse_, rtol=1e-9)
    assert_allclose(scaled.predict(route.X * a) / b, clean.predict(route.X), rtol=1e-9)
    assert_allclose(
        scaled.transform(route.X * a) / (1 if route.scale else a), clean.transform(route.X), atol=1e-9
    )


def test_mixed_units(route):
    X = route.X * np.resize([1, 1e3, 1e-3, 1], route.X.shape[1]) + 7
    model = matches_refit(route, X, rtol=1e-8)
    x_mean, y_mean, slopes = plain.refit(X, route.y, route.scale)
    assert_allclose(X @ model.coef_ + model.intercept_, model.predict(X))
    assert_allclose(
        model.predict(X), ((X - x_mean) @ slopes[model.n_components_] + y_mean)[:, 0], rtol=1e-7
    )


def test_nearly_repeated_column(route):
    # The SVD itself is good to about 1e-16 / 1e-9 here.
    matches_refit(
        route, np.c_[route.X, route.X[:, 0] + 1e-9 * np.random.default_rng(1).normal(size=30)], rtol=1e-5
    )


def test_constant_column(route):
    clean, padded = fit(route, route.X), fit(route, np.c_[route.X, np.full(30, 0.1)])
    assert padded.coef_[-1] == 0
    assert_allclose(padded.coef_[:-1], clean.coef_, rtol=1e-9)
    assert_allclose(padded.cv_rmse_, clean.cv_rmse_, rtol=1e-9)


@pytest.mark.parametrize("row", [0, 11])
def test_constant_in_one_fold(route, row):
    matches_refit(route, np.c_[route.X, 0.1 + (np.arange(30) == row)])


@pytest.mark.parametrize("size", [1e8, 1e25])
def test_one_wild_row(route, size):
    X = route.X.copy()
    X[0] *= size
    rows, want = plain.residuals(X, route.y, route.splits[:1], route.scale)
    model = fit(route, X)
    for M in range(want.shape[1]):
        _, measured, predicted = model.held_out(M)
        assert_allclose((measured - predicted)[rows], want[:, M, 0], rtol=1e-7)


def test_one_wild_response(route):
    y = np.r_[1e12, route.y[1:]]
    _, measured, predicted = fit(route, route.X, y).held_out(3)
    rows, want = plain.residuals(route.X, y, route.splits[:1], route.scale)
    assert_allclose(predicted[rows], measured[rows] - want[:, 3, 0], atol=1e-3)


def test_hidden_rank_loss(route):
    model = matches_refit(route, np.c_[route.X, route.X[:, 0] + 1e3], cutoff=1e-11)
    full = PCR(scale=route.scale).fit(np.c_[route.X, route.X[:, 0] + 1e3], route.y)
    assert full.n_components_ == (29 if route.wide else 4)
    assert max(np.abs(full.coef_).max(), np.abs(model.coef_).max()) < 10


def test_repeated_rows_lose_rank(route):
    matches_refit(route, route.X[np.r_[0:26, 3, 9, 9, 20]])


def test_ties_follow_the_same_rule_in_every_fold(route):
    design = np.array(list(itertools.product([-1.0, 1.0], repeat=5)))[:30]
    X = np.tile(design, 8) if route.wide else design
    model = fit(route, X)
    for M in range(len(model.cv_rmse_)):
        errors = [
            route.y[test] - PCR(M, scale=route.scale).fit(X[train], route.y[train]).predict(X[test])
            for train, test in route.splits
        ]
        assert_allclose(model.cv_rmse_[M], np.sqrt(np.mean(np.concatenate(errors) ** 2)), rtol=1e-9)
    assert_allclose(
        model.cv_rmse_[-1], plain.curve(X, route.y, route.splits, route.scale)[-1], rtol=1e-9
    )


def test_constant_response(route):
    model = fit(route, route.X, np.full(30, 0.1))
    assert model.n_components_ == 0
    assert_allclose(model.predict(route.X), 0.1)


def test_exact_response(route):
    y = route.X[:, :4] @ [1, 2, 3, 4]
    assert_allclose(
        fit(route, route.X, y).cv_rmse_, plain.curve(route.X, y, route.splits, route.scale), atol=1e-11
    )


def test_weights_are_repeats(route):
    w = np.arange(30) % 3
    weighted = matches_refit(route, np.where(w[:, None] > 0, route.X, 1e9), w=w)
    M = max(weighted.n_components_, 1)
    repeated = PCR(M, scale=route.scale).fit(np.repeat(route.X, w, 0), np.repeat(route.y, w))
    single = PCR(M, scale=route.scale).fit(route.X, route.y, w * 1e-7)
    assert_allclose(single.components_, repeated.components_, atol=1e-9)
    assert_allclose(single.transform(route.X), repeated.transform(route.X), atol=1e-9)
    assert_allclose(weighted.coefficients(M)[0], repeated.coef_, atol=1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.int8, np.uint8, bool])
def test_narrow_types(route, dtype):
    X = route.X > 0 if dtype is bool else (30 * np.abs(route.X)).astype(dtype)
    assert_allclose(fit(route, X).cv_rmse_, fit(route, X.astype(float)).cv_rmse_, rtol=1e-12)


def test_layout_is_irrelevant_and_input_is_unchanged(route):
    X, y = np.asfortranarray(route.X), route.y.copy()
    X.flags.writeable = y.flags.writeable = False
    assert_allclose(fit(route, X, y).cv_rmse_, fit(route, route.X).cv_rmse_, rtol=1e-12)
    assert_allclose(X, route.X, rtol=0)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    ("splitter", "rows"), [(KFold(10), 215), (LeaveOneOut(), 215), (LeaveOneOut(), 60)]
)
def test_tecator_to_the_last_component(splitter, rows, scale):
    meat = load_tecator()
    X, y = meat.X[:rows], meat.fat[:rows]
    want = plain.curve(X, y, list(splitter.split(X)), scale)
    for most in (5, 12, None):
        got = PCRCV(most, cv=splitter, scale=scale).fit(X, y).cv_rmse_
        assert_allclose(got, want[: None if most is None else most + 1], rtol=1e-6)


def test_many_float32_rows_keep_a_quiet_direction():
    X = (np.random.default_rng(0).normal(size=(600_000, 2)) * [1, 0.01]).astype(np.float32)
    model = PCRCV(scale=False).fit(X, X.astype(float) @ [1, 100])
    assert_allclose(model.coef_, [1, 100], rtol=1e-9)


def test_a_huge_offset_in_one_column_hides_no_other():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 2)) * [100, 1e-3] + [1e14, 0]
    assert_allclose(PCR(scale=False).fit(X, 1e3 * X[:, 1]).coef_[1], 1e3, rtol=1e-6)


@pytest.mark.parametrize("shape", [(30, 2), (30, 4), (600, 700), "factorial"])
def test_row_order_changes_no_sign(shape):
    rng = np.random.default_rng(0)
    X = (
        np.array(list(itertools.product([-1.0, 1.0], repeat=4)))
        if shape == "factorial"
        else rng.normal(size=shape)
    )
    y = rng.normal(size=len(X))
    first, again, reverse = PCR(2).fit(X, y), PCR(2).fit(X, y), PCR(2).fit(X[::-1], y[::-1])
    assert_allclose(again.coef_, first.coef_, rtol=0)
    assert_allclose(reverse.components_, first.components_, atol=1e-10)
    assert_allclose(reverse.coef_, first.coef_, atol=1e-10)


@pytest.mark.parametrize("shape", [(8, 50), (3, 4), (3, 1), (2, 2)])
@pytest.mark.parametrize("scale", [True, False])
def test_few_rows(shape, scale):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    model = PCRCV(scale=scale, jackknife=True).fit(X, y)
    assert_allclose(model.cv_rmse_, plain.curve(X, y, list(LeaveOneOut().split(X)), scale), rtol=1e-9)
    assert np.isfinite(
        [model.diagnose(X).q_limit, PCR(scale=scale).fit(X, y).diagnose(X).t2_limit]
    ).all()


@pytest.mark.parametrize("shape", [(10, 3), (4, 9)])
@pytest.mark.parametrize("scale", [True, False])
def test_constant_features(shape, scale):
    X, y = np.full(shape, 0.1), np.arange(shape[0])
    for model in (PCR(scale=scale).fit(X, y), PCRCV(scale=scale).fit(X, y)):
        assert model.n_components_ == 0
        assert_allclose(model.predict(X), y.mean())
        assert not model.diagnose(X).outlier.any()


def test_path_of_data_centred_by_the_caller():
    X = np.random.default_rng(0).normal(size=(10, 40)) + 1e4
    assert len(pcr_path(X - X.mean(axis=0), np.arange(10))) == 10
