"""The default rule chooses well, and intervals, limits and bands hold their level where it is hard."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from simulated import alarms, covered, generators, new_error, spectra

from pcr_notes import PCR, PCRCV, load_tecator, plot_coefficients
from pcr_notes.base.datasets import factor_data
from pcr_notes.data.door import read_problem
from pcr_notes.fitting.all_rows import AllRows


def draw(kind, rng):
    if kind == "spectra":
        X, y = spectra(rng, 370)
        return X[:70], y[:70], X[70:], y[70:]
    if kind == "water":
        meat = load_tecator(distinct=True)
        old, new = np.split(rng.permutation(193), [105])
        return meat.X[old, ::2], meat.water[old], meat.X[new, ::2], meat.water[new]
    shape = {"near square": (45, 36), "wide": (35, 120), "tall": (150, 15)}[kind]
    X, y, _, X_new, y_new = factor_data(*shape, rng=rng)
    return X, y, X_new, y_new


def test_the_default_rule_comes_near_the_best_fixed_count():
    ratios = []
    for kind in ("spectra", "water", "near square", "wide", "tall"):
        curves, achieved = [], []
        for rng in generators(20):
            X, y, X_new, y_new = draw(kind, rng)
            model = PCRCV().fit(X, y)
            curves.append([new_error(model, X_new, y_new, M) for M in range(len(model.cv_rmse_))])
            achieved.append(new_error(model, X_new, y_new))
        ratios.append(np.mean(achieved) / np.mean(curves, axis=0).min())
    assert np.exp(np.mean(np.log(ratios))) <= 1.08
    assert max(ratios) <= 1.2


def test_the_rule_changes_the_choice_and_not_the_curve():
    meat = load_tecator()
    X, y = meat.X[meat.train], meat.fat[meat.train]
    by_default, lowest = PCRCV().fit(X, y), PCRCV(select="min").fit(X, y)
    assert_allclose(by_default.cv_rmse_, lowest.cv_rmse_)
    assert lowest.n_components_ == lowest.cv_rmse_.argmin() == 78
    assert new_error(by_default, meat.X[~meat.train], meat.fat[~meat.train]) < 2.3


@pytest.mark.parametrize(("n", "N"), [(12, 8), (35, 30), (90, 25), (500, 60)])
def test_a_strong_signal_in_the_last_component_is_found(n, N):
    for rng in generators(5):
        X = rng.normal(size=(n, N)) * np.r_[np.linspace(4, 2, N - 1), 0.3]
        y = X[:, -1] + 0.01 * rng.normal(size=n)
        assert PCRCV(scale=False).fit(X, y).n_components_ == N


def test_weights_and_repeats_give_one_model():
    for seed in range(7000, 7010):
        X, y, _, X_new, _ = factor_data(35, 14, rng=seed)
        repeats = 1 + np.arange(35) % 3
        weighted = PCRCV().fit(X, y, repeats)
        repeated = PCRCV().fit(np.repeat(X, repeats, axis=0), np.repeat(y, repeats))
        assert_allclose(weighted.predict_interval(X_new), repeated.predict_interval(X_new), rtol=1e-6)


def test_the_chosen_count_is_accurate_at_a_near_tie():
    (rng,) = generators(1)
    rows = rng.normal(size=(60, 4))
    U = np.linalg.qr(rows - rows.mean(axis=0))[0]
    V = np.linalg.qr(rng.normal(size=(4, 4)))[0]
    d = np.array([1, 1e-3, 1e-3 * (1 - 2e-5), 5e-4])
    problem = read_problem(U * d @ V.T, U[:, 1], scale=False).problem
    slopes = AllRows(problem).fit_to_cut(4, 2).model.slopes(2)[:, 0]
    assert_allclose(slopes * d[1], V[:, 1], atol=1e-7)


@pytest.mark.parametrize("kind", ["spectra", "water"])
def test_rows_of_high_leverage_are_covered_and_typical_ones_get_no_wider(kind):
    results = []
    for rng in generators(30):
        X, y, X_new, y_new = draw(kind, rng)
        model = PCRCV(25).fit(X, y)
        inside = covered(model, X_new, y_new)
        t2 = model.diagnose(X_new).t2
        _, measured, predicted = model.held_out()
        one_width = 2 * np.quantile(np.abs(measured - predicted), 0.9 * (1 + 1 / len(y)))
        typical = np.median(np.diff(model.predict_interval(X_new), axis=0))
        results.append([inside.mean(), inside[t2 > np.quantile(t2, 0.9)].mean(), typical / one_width])
    overall, top_tenth, relative_width = np.mean(results, axis=0)
    assert 0.87 < overall < 0.94
    assert top_tenth >= 0.78
    assert relative_width <= 1


@pytest.mark.parametrize(("n", "N"), [(41, 40), (33, 30)])
def test_intervals_hold_near_the_threshold(n, N):
    results = []
    for rng in generators(120):
        X = rng.normal(size=(n + 300, N))
        y = 3 * X.sum(axis=1) / np.sqrt(N) + 0.5 * rng.normal(size=n + 300)
        model = PCRCV().fit(X[:n], y[:n])
        errors = [new_error(model, X[n:], y[n:], M) for M in (None, int(model.cv_rmse_.argmin()))]
        results.append([covered(model, X[n:], y[n:]).mean(), *errors])
    coverage, by_default, by_minimum = np.mean(results, axis=0)
    assert coverage >= 0.86
    assert by_default < 1.1 * by_minimum


@pytest.mark.parametrize("cv", ["auto", 4])
@pytest.mark.parametrize("kind", ["spectra", "factors"])
def test_unlabeled_rows_keep_off_the_peak_and_hold_the_level(kind, cv):
    results = []
    for rng in generators(40):
        X, y = spectra(rng, 400, 40) if kind == "spectra" else factor_data(400, 40, rng=rng)[:2]
        model = PCRCV(cv=cv).fit(X[:24], y[:24], unlabeled=X[24:150])
        coverage = covered(model, X[150:], y[150:]).mean()
        results.append([abs(model.n_components_ - 23), coverage, alarms(model, X[150:])])
    from_the_peak, coverage, false_alarms = np.transpose(results)
    assert from_the_peak.min() > 2
    assert coverage.mean() >= 0.86
    assert false_alarms.mean() <= 0.1


def uneven(kind, rng):
    """X, y and the arguments of a fit in which a few specimens have most of the weight."""
    X, y, _, X_new, y_new = factor_data(34 if kind == "groups" else 80, 25, rng=rng)
    if kind == "weights":
        return X, y, {"sample_weight": np.where(np.arange(80) < 4, 150, 1)}, X_new, y_new
    groups = np.r_[0:31, [31, 32, 33] * 40]
    return X[groups] + 0.05 * rng.normal(size=(151, 25)), y[groups], {"groups": groups}, X_new, y_new


@pytest.mark.parametrize("kind", ["groups", "weights"])
def test_a_few_heavy_specimens_do_not_set_the_intervals_or_limits(kind):
    results = []
    for rng in generators(40):
        X, y, arguments, X_new, y_new = uneven(kind, rng)
        model = PCRCV().fit(X, y, **arguments)
        plain = PCR(3).fit(X, y, **arguments)
        results.append([covered(model, X_new, y_new).mean(), alarms(model, X_new), alarms(plain, X_new)])
    coverage, *false_alarms = np.mean(results, axis=0)
    assert 0.86 <= coverage <= 0.95
    assert max(false_alarms) <= 0.1


def plotted_margins(model):
    ax = plot_coefficients(model)
    (bars,) = ax.collections
    plt.close(ax.figure)
    return np.ptp(bars.get_segments(), axis=1)[:, 1] / 2


@pytest.mark.parametrize("setting", [2, 3, 6, "heavy weights", "heavy groups"])
def test_the_plotted_band_holds_its_level(setting):
    truth = np.array([2.0, -3, 2.5])
    specimen = np.r_[0:70, [0, 1] * 30] if setting == "heavy groups" else np.arange(70)
    weights = np.where(specimen < 4, 50, 1) if setting == "heavy weights" else None
    inside = []
    for rng in generators(200):
        X = rng.normal(size=(70, 3))
        y = X @ truth + rng.normal(size=70)
        model = PCRCV(cv=setting if isinstance(setting, int) else "auto", jackknife=True)
        model.fit(X[specimen], y[specimen], weights)
        margins = stats.t.ppf(0.975, model.coef_df_) * model.coef_se_
        inside.append(np.abs(model.coef_ - truth) <= margins)
    assert_allclose(plotted_margins(model), margins)
    assert 0.92 <= np.mean(inside)
