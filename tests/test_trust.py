"""Intervals, outlier limits, the jackknife, unlabeled rows and the comparison."""

import numpy as np
import pandas as pd
import plain
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit

from pcr_notes import PCR, PCRCV, compare
from pcr_notes.base.datasets import factor_data

SETTINGS = {
    "tall": {"n": 120, "N": 8},
    "wide": {"n": 40, "N": 150},
    "heavy": {"n": 60, "N": 90, "heavy": True},
    "grouped": {"n": 25, "N": 60, "repeats": 3},
    "ten folds": {"n": 330, "N": 20},
}


@pytest.mark.parametrize("name", SETTINGS)
def test_coverage_and_false_alarms(name):
    covered, alarms = [], []
    for seed in range(1000, 1100):
        X, y, groups, X_new, y_new = factor_data(**SETTINGS[name], rng=seed)
        w = np.random.default_rng(seed).uniform(0.5, 2, len(y)) if seed % 2 else None
        model = PCRCV().fit(X, y, w, groups)
        lower, upper = model.predict_interval(X_new)
        covered.append(np.mean((lower <= y_new) & (y_new <= upper)))
        others = [PCR(M).fit(X, y, w) for M in (0, 3, None)] if groups is None else []
        alarms.append([each.diagnose(X_new).outlier.mean() for each in [model, *others]])
    assert 0.87 <= np.mean(covered) <= 0.95
    assert_allclose(np.mean(alarms, axis=0), 0.05, atol=0.025)


def test_each_response_gets_its_own_interval():
    X, y, *_ = factor_data(80, 6, rng=0)
    lower, upper = PCRCV().fit(X, np.c_[y, 1e6 * y]).predict_interval(X[:3])
    assert_allclose((upper - lower)[:, 1], 1e6 * (upper - lower)[:, 0])


def test_too_few_rows_for_the_level():
    X, y, groups, *_ = factor_data(8, 3, repeats=5, rng=0)
    with pytest.raises(ValueError, match=r"needs 9 held-out rows .* there are 8"):
        PCRCV().fit(X, y, groups=groups).predict_interval(X)
    assert np.isfinite(PCRCV().fit(X[:9], y[:9]).predict_interval(X)).all()


def test_held_out_distances_equal_a_refit(route):
    X = np.c_[route.X, np.arange(30) == 0]
    model = route.PCRCV(3, cv=route.splits, scale=route.scale).fit(X, route.y)
    refits = [
        PCR(model.n_components_, scale=route.scale).fit(X[train], route.y[train]).diagnose(X[test])
        for train, test in route.splits
    ]
    kept = model.calibration_.distances.solve()
    order = np.argsort(kept.identity.numbers)
    for field in ("t2", "q"):
        want = np.concatenate([getattr(refit, field) for refit in refits])
        assert_allclose(getattr(kept.distances, field)[order], want, rtol=1e-7, atol=1e-12)


@pytest.mark.parametrize("shape", [(30, 4), (12, 40)])
@pytest.mark.parametrize("M", [0, 2, None])
def test_diagnosis_by_definition(shape, M):
    X, y, _, new, _ = factor_data(*shape, rng=0)
    model = PCR(M).fit(X, y)
    _, d, Vt = np.linalg.svd((X - X.mean(axis=0)) / X.std(axis=0), full_matrices=False)
    k, Z, found = model.n_components_, (new - X.mean(axis=0)) / X.std(axis=0), model.diagnose(new)
    assert_allclose(found.t2, len(X) * ((Z @ Vt[:k].T / d[:k]) ** 2).sum(axis=1))
    assert_allclose(found.q, ((Z - Z @ Vt[:k].T @ Vt[:k]) ** 2).sum(axis=1), atol=1e-20)
    assert_allclose(found.t2_contributions.sum(axis=1), found.t2)
    assert_allclose(found.q_contributions.sum(axis=1), found.q)
    assert np.isfinite([found.t2_limit, found.q_limit]).all()
    assert model.diagnose(X).outlier.mean() < 0.15


@pytest.mark.parametrize("model", [PCR(3), PCRCV(3)])
def test_one_bad_training_row_does_not_hide_itself(model):
    X, y, _, new, _ = factor_data(50, 30, rng=0)
    X[7] += 30 * np.random.default_rng(1).normal(size=30)
    new[0] += 5 * np.random.default_rng(2).normal(size=30)
    assert model.fit(X, y).diagnose(X).outlier[7]
    assert model.diagnose(new).outlier[0]


def test_jackknife_on_every_route(route):
    Y, w = np.c_[route.y, route.X[:, 0] * 1e40], 1 + np.arange(30) % 3
    model = route.PCRCV(3, cv=route.splits, scale=route.scale, jackknife=True).fit(route.X, Y, w)
    slopes = [
        plain.refit(route.X[i], Y[i], route.scale, w[i])[2][model.n_components_] for i, _ in route.splits
    ]
    assert_allclose(model.coef_se_.T, np.sqrt((len(slopes) - 1) * np.var(slopes, axis=0)), rtol=1e-7)


def test_jackknife_refuses_folds_that_skip_rows():
    X, y, *_ = factor_data(30, 3, rng=0)
    with pytest.raises(ValueError, match="jackknife=True needs"):
        PCRCV(cv=TimeSeriesSplit(3), jackknife=True).fit(X, y)


def plain_unlabeled(X, Y, w, pile, p, scale):
    sd = pile.std(axis=0) if scale else 1
    V = (np.linalg.svd((pile - pile.mean(axis=0)) / sd)[2][:p] / sd).T
    x_mean, y_mean, root = np.average(X, 0, w), np.average(Y, 0, w), np.sqrt(w)[:, None]
    slopes = V @ np.linalg.lstsq((X - x_mean) @ V * root, (Y - y_mean) * root, rcond=1e-10)[0]
    return slopes, y_mean - x_mean @ slopes


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("rows", [200, 25])
def test_unlabeled_on_both_sides_of_the_threshold(scale, rows):
    X, y, _, pile, _ = factor_data(12, 30, rng=0)
    X, pile, groups = np.repeat(X, 2, axis=0) + 50, pile[:rows] + 50, np.arange(24) // 2
    Y, w = (
        np.c_[np.repeat(y, 2), X[:, 0]] + np.random.default_rng(0).normal(size=(24, 2)),
        1.0 + np.arange(24) % 3,
    )
    model = PCRCV(cv=4, scale=scale, jackknife=True).fit(X, Y, w, groups, unlabeled=pile)
    assert len(model.cv_rmse_) == min(30, rows - 1) + 1
    for p in range(1, len(model.cv_rmse_)):
        errors, kept = np.empty_like(Y), []
        for train, test in GroupKFold(4).split(X, groups=groups):
            slopes, intercept = plain_unlabeled(X[train], Y[train], w[train], pile, p, scale)
            errors[test] = Y[test] - X[test] @ slopes - intercept
            kept.append(slopes)
        assert_allclose(model.cv_rmse_[p], np.sqrt(np.average(errors**2, 0, w)), rtol=1e-7)
        slopes, intercept = plain_unlabeled(X, Y, w, pile, p, scale)
        assert_allclose(
            PCR(p, scale=scale).fit(X, Y, w, pile).predict(pile), pile @ slopes + intercept, atol=1e-7
        )
        if p == model.n_components_:
            assert_allclose(model.coef_se_.T, np.sqrt(3 * np.var(kept, axis=0)), rtol=1e-6)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(("times", "plus"), [(1e-200, 0), (1e150, 0), (1, 1e7)])
def test_unlabeled_and_compare_ignore_units(scale, times, plus):
    X, y, _, pile, _ = factor_data(15, 20, rng=0)
    clean = PCRCV(scale=scale).fit(X, y, unlabeled=pile)
    moved = PCRCV(scale=scale).fit(X * times + plus, y, unlabeled=pile * times + plus)
    assert_allclose(moved.cv_rmse_, clean.cv_rmse_, rtol=1e-4)
    assert_allclose(moved.predict(pile * times + plus), clean.predict(pile), atol=1e-5)
    for name, curve in compare(X * times + plus, y, scale=scale).curves.items():
        assert_allclose(curve.rmse.min(), compare(X, y, scale=scale).curves[name].rmse.min(), rtol=1e-2)


def test_compare_with_weights_and_two_responses():
    X, y, *_ = factor_data(40, 7, rng=0)
    Y, w = pd.DataFrame({"a": y, "<b>": X[:, 0] + y}), np.arange(40) % 3
    result = compare(X, Y, cv=4, scale=False, sample_weight=w)
    assert_allclose(result.curves["PCR"].rmse, PCRCV(cv=4, scale=False).fit(X, Y, w).cv_rmse_)
    assert "&lt;b&gt;" in result._repr_html_()
    ridge, pls = result.curves["ridge"], compare(X, y, cv=4, scale=False, sample_weight=w).curves["PLS"]
    for model, target, rmse in [
        (Ridge(ridge.settings[12] * w.max()), Y.to_numpy(), ridge.rmse[12]),
        (PLSRegression(2, scale=False), y[:, None], pls.rmse[2]),
    ]:
        errors = np.empty_like(target)
        for train, test in KFold(4).split(X):
            rows = np.repeat(train, w[train])
            errors[test] = target[test] - model.fit(X[rows], target[rows]).predict(X[test])
        assert_allclose(rmse, np.sqrt(np.average(errors**2, 0, w)))


def test_limits_for_a_few_components_of_a_large_matrix():
    rates = []
    for seed in range(6):
        X, y, _, new, _ = factor_data(1100, 1000, rng=seed)
        rates.append(PCR(3).fit(X, y).diagnose(new).outlier.mean())
    assert_allclose(np.mean(rates), 0.05, atol=0.025)


@pytest.mark.parametrize("scale", [True, False])
def test_unlabeled_indicator_columns(scale):
    for seed in range(200):
        rng = np.random.default_rng(seed)
        pile = (rng.random((200, 20)) < 0.05) * np.logspace(-1, 1, 20)
        X, y = pile[:15], rng.normal(size=(15, 1))
        slopes, _ = plain_unlabeled(X, y, np.ones(15), pile, 20, scale)
        assert_allclose(PCR(scale=scale).fit(X, y, unlabeled=pile).coef_.T, slopes, atol=1e-8)


def test_a_changed_constant_is_judged_alike_in_any_units():
    X, y, *_ = factor_data(40, 5, rng=0)
    X, new = np.c_[X, np.ones(40)], np.c_[X[:2], [1, 50]]
    for unit in (1e-6, 1, 1e6):
        assert PCR(2).fit(X * unit, y).diagnose(new * unit).outlier.tolist() == [False, True]


@pytest.mark.parametrize("model", [PCR(), PCR(scale=False), PCRCV(), PCRCV(scale=False)], ids=str)
@pytest.mark.parametrize("N", [1, 2, 5])
def test_limits_with_no_remainder_do_not_hang_on_rounding(model, N):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(25, N))
        y = X @ np.arange(1, N + 1)
        forward = model.fit(X, y).diagnose(X)
        backward = model.fit(X[::-1], y[::-1]).diagnose(X)
        assert_allclose([forward.t2_limit, forward.q_limit], [backward.t2_limit, backward.q_limit])


def test_compare_says_that_pls_standardises_several_responses():
    X, y, *_ = factor_data(40, 7, rng=0)
    Y = np.c_[y, 1000 * (X[:, 0] - X[:, 1])]
    result = compare(X, Y, cv=4, scale=False)
    assert "PLS, on standardised y" in repr(result)
    assert "standardised y" not in repr(compare(X, y, cv=4))
    errors = np.empty_like(Y)
    for train, test in KFold(4).split(X):
        spread = Y[train].std(axis=0)
        pls = PLSRegression(2, scale=False, tol=1e-14).fit(X[train], Y[train] / spread)
        errors[test] = Y[test] - pls.predict(X[test]) * spread
    assert_allclose(result.curves["PLS"].rmse[2], np.sqrt(np.mean(errors**2, axis=0)), rtol=1e-4)
