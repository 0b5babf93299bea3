"""Awkward but valid data give a plain refit's answer, on every route."""

import itertools

import forced
import numpy as np
import plain
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold, LeaveOneOut, RepeatedKFold, ShuffleSplit, TimeSeriesSplit

from pcr_notes import PCR, PCRCV, compare, load_tecator, pcr_path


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


def with_rubbish(values, rubbish, weights):
    spoiled = values.copy()
    spoiled[weights == 0] = rubbish
    return spoiled


@pytest.mark.parametrize("rubbish", [1e300, np.nan, -np.inf])
@pytest.mark.parametrize("unit", [1, 1e-200])
def test_rubbish_in_rows_of_weight_zero(route, rubbish, unit):
    w = np.arange(30) % 3
    X, y = with_rubbish(route.X * unit, rubbish, w), with_rubbish(route.y * unit, rubbish, w)
    model = fit(route, X, y, sample_weight=w)
    want = plain.curve(route.X, route.y, route.splits, route.scale, w)
    assert_allclose(model.cv_rmse_ / unit, want, rtol=1e-9)
    slopes = plain.refit(route.X, route.y, route.scale, w)[2]
    assert_allclose(model.coefficients(2)[0], slopes[2, :, 0], rtol=1e-9)


@pytest.mark.parametrize("rubbish", [1e300, np.nan])
@pytest.mark.parametrize("N", [4, 45])
@pytest.mark.parametrize("cv", ["auto", "loo", 5, KFold(5)], ids=str)
def test_a_row_of_weight_zero_is_as_if_absent(rubbish, N, cv):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, N))
    y = X[:, :4] @ [1, 2, 3, 4] + rng.normal(size=30)
    w = np.r_[np.ones(29), 0]  # the last row, so that five folds are the same without it
    spoiled = with_rubbish(X, rubbish, w), with_rubbish(y, rubbish, w)
    for make in (lambda: PCR(3), lambda: PCRCV(cv=cv, select="onesigma", jackknife=True)):
        ours, want = make().fit(*spoiled, w), make().fit(X[:29], y[:29])
        assert_allclose(ours.coef_, want.coef_, rtol=1e-9)
        assert_allclose(ours.diagnose(X).q_limit, want.diagnose(X).q_limit, rtol=1e-9)
    assert_allclose(ours.coef_se_, want.coef_se_, rtol=1e-9)
    assert_allclose(ours.predict_interval(X), want.predict_interval(X), rtol=1e-9)
    curves = compare(*spoiled, cv=cv, sample_weight=w).curves
    for method, curve in compare(X[:29], y[:29], cv=cv).curves.items():
        assert_allclose(curves[method].rmse, curve.rmse, rtol=1e-9)
    borrowed = PCRCV(3, cv=cv).fit(*spoiled, w, unlabeled=X)
    assert_allclose(
        borrowed.cv_rmse_, PCRCV(3, cv=cv).fit(X[:29], y[:29], unlabeled=X).cv_rmse_, rtol=1e-9
    )


def test_a_row_of_weight_zero_needs_no_group(route):
    w = np.arange(30) % 3
    X, y, groups = (with_rubbish(each, np.nan, w) for each in (route.X, route.y, np.arange(30.0) // 3))
    model = route.PCRCV(cv="loo", scale=route.scale)
    want = model.fit(X[w > 0], y[w > 0], w[w > 0], groups[w > 0]).cv_rmse_
    assert_allclose(model.fit(X, y, w, groups).cv_rmse_, want, rtol=1e-9)


@pytest.mark.parametrize(
    "splitter",
    [
        RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
        ShuffleSplit(4, test_size=0.2, train_size=0.6, random_state=0),
        TimeSeriesSplit(3),
    ],
    ids=lambda splitter: type(splitter).__name__,
)
def test_folds_that_overlap_or_skip_rows(route, splitter):
    model = route.PCRCV(cv=splitter, scale=route.scale).fit(route.X, route.y)
    want = plain.curve(route.X, route.y, list(splitter.split(route.X)), route.scale)
    assert_allclose(model.cv_rmse_, want, rtol=1e-9)


def test_many_equal_eigenvalues(route):
    X = np.repeat(np.eye(48), 1 if route.wide else 5, axis=0)
    y = np.arange(len(X), dtype=float)
    splits = list(KFold(8, shuffle=True, random_state=0).split(X))
    errors = [
        y[test] - PCR(1, scale=route.scale).fit(X[train], y[train]).predict(X[test])
        for train, test in splits
    ]
    model = route.PCRCV(1, cv=splits, scale=route.scale).fit(X, y)
    assert_allclose(model.cv_rmse_[1], np.sqrt(np.mean(np.concatenate(errors) ** 2)), rtol=1e-9)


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


# Longley (1967), from NIST's Statistical Reference Datasets, with its certified slopes. y comes first.
LONGLEY = np.array(
    [
        [60323, 83.0, 234289, 2356, 1590, 107608, 1947],
        [61122, 88.5, 259426, 2325, 1456, 108632, 1948],
        [60171, 88.2, 258054, 3682, 1616, 109773, 1949],
        [61187, 89.5, 284599, 3351, 1650, 110929, 1950],
        [63221, 96.2, 328975, 2099, 3099, 112075, 1951],
        [63639, 98.1, 346999, 1932, 3594, 113270, 1952],
        [64989, 99.0, 365385, 1870, 3547, 115094, 1953],
        [63761, 100.0, 363112, 3578, 3350, 116219, 1954],
        [66019, 101.2, 397469, 2904, 3048, 117388, 1955],
        [67857, 104.6, 419180, 2822, 2857, 118734, 1956],
        [68169, 108.4, 442769, 2936, 2798, 120445, 1957],
        [66513, 110.8, 444546, 4681, 2637, 121950, 1958],
        [68655, 112.6, 482704, 3813, 2552, 123366, 1959],
        [69564, 114.2, 502601, 3931, 2514, 125368, 1960],
        [69331, 115.7, 518173, 4806, 2572, 127852, 1961],
        [70551, 116.9, 554894, 4007, 2827, 130081, 1962],
    ]
)
LONGLEY_SLOPES = [
    15.0618722713733,
    -0.0358191792925910,
    -2.02022980381683,
    -1.03322686717359,
    -0.0511041056535807,
    1829.15146461355,
]


@pytest.mark.parametrize("name", forced.ROUTES_BY_NAME)
@pytest.mark.parametrize("scale", [True, False])
def test_longley_to_the_last_component(name, scale):
    X, y = LONGLEY[:, 1:], LONGLEY[:, 0]
    model = forced.pcrcv_with(forced.ROUTES_BY_NAME[name])(cv="loo", scale=scale).fit(X, y)
    assert_allclose(model.cv_rmse_, plain.curve(X, y, list(LeaveOneOut().split(X)), scale), rtol=1e-9)
    slopes = [model.coefficients(M)[0] for M in range(7)]
    assert_allclose(slopes, plain.refit(X, y, scale)[2][:, :, 0], rtol=1e-9)
    assert_allclose(PCR(scale=scale).fit(X, y).coef_, LONGLEY_SLOPES, rtol=1e-9)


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


@pytest.mark.parametrize("shape", [(30, 4), (20, 300)])
def test_an_svd_that_does_not_converge_has_a_second(shape, monkeypatch):
    def fail(*_, **__):
        raise np.linalg.LinAlgError("SVD did not converge")

    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    want = plain.curve(X, y, list(KFold(5).split(X)))
    monkeypatch.setattr(np.linalg, "svd", fail)
    assert_allclose(forced.pcrcv_with([])(cv=KFold(5)).fit(X, y).cv_rmse_, want, rtol=1e-9)
    assert np.isfinite(pcr_path(X, y)).all()
