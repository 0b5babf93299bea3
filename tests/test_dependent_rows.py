"""The default folds keep replicates and neighbours in time together, and leave other rows alone."""

import re
import warnings

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from simulated import alarms, chosen_error, covered, generators, replicated_noise, series, spectra
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit

from pcr_notes import PCR, PCRCV, compare, explore_components
from pcr_notes.base.datasets import factor_data


def as_single_rows(X, y, **options):
    return PCRCV(**options).fit(X, y, groups=np.arange(len(y)))


def assert_as_with_groups(X, y, specimen, X_new, **fit):
    found = PCRCV(jackknife=True).fit(X, y, **fit)
    given = PCRCV(jackknife=True).fit(X, y, groups=specimen, **fit)
    assert found.n_components_ == given.n_components_
    assert_allclose(found.cv_rmse_, given.cv_rmse_, rtol=1e-6)
    assert_allclose(found.coef_se_, given.coef_se_, rtol=1e-6)
    assert_allclose(found.diagnose(X_new).q_limit, given.diagnose(X_new).q_limit, rtol=1e-6)


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("noise", [0, 0.02, 0.4])
@pytest.mark.parametrize(
    "sizes",
    [[2] * 24, [4] * 17, [10] * 7, [3] * 5, [18] * 11, [1] * 25 + [3] * 6, [1] * 22 + [45]],
    ids=len,
)
def test_replicates_are_found(sizes, noise, shuffle):
    (rng,) = generators(1)
    X, y, specimen, X_new, _ = replicated_noise(rng, sizes, 130, noise)
    order = rng.permutation(len(y)) if shuffle else slice(None)
    assert_as_with_groups(X[order], y[order], specimen[order], X_new)


@pytest.mark.parametrize(
    "kind", ["class", "own y", "one X", "two responses", "zero weights", "tiny units"]
)
def test_other_kinds_of_replicates_are_found(kind):
    (rng,) = generators(1)
    X, y, specimen, *_ = replicated_noise(rng, [3] * 26, 45)
    order = rng.permutation(78)
    X, y, specimen = X[order], y[order], specimen[order]
    weights = None
    if kind == "class":
        y = np.sign(y)
    if kind == "one X":
        X = rng.normal(size=(26, 45))[specimen]
    if kind in ("own y", "one X"):
        y = y + 0.2 * rng.normal(size=78)
    if kind == "two responses":
        y = np.c_[np.sign(y), y * 1e6]
    if kind == "zero weights":
        weights = np.arange(78) % 7
        X[weights == 0] = np.nan
    if kind == "tiny units":
        X, y = X * 1e-200 + 1e-196, y * 1e-9
    assert_as_with_groups(X, y, specimen, X[np.isfinite(X[:, 0])], sample_weight=weights)


def test_error_intervals_and_limits_hold_for_new_specimens():
    results = []
    for rng in generators(25):
        X, y, _, X_new, y_new = replicated_noise(rng, [4] * 22, 110)
        model = PCRCV(25).fit(X, y)
        rates = [alarms(each, X_new) for each in (model, PCR(4).fit(X, y), PCR(21).fit(X, y))]
        results.append([chosen_error(model), covered(model, X_new, y_new).mean(), *rates])
    error, coverage, *rates = np.mean(results, axis=0)
    assert 0.9 < error < 1.1
    assert 0.86 < coverage < 0.95
    assert max(rates) < 0.1


def test_plain_pcr_takes_groups():
    rates = []
    for seed in range(7000, 7020):
        X, y, groups, X_new, _ = factor_data(24, 80, repeats=4, rng=seed)
        model = PCR(12).fit(X, y, groups=groups)
        assert_allclose(model.coef_, PCR(12).fit(X, y).coef_)
        rates.append([alarms(model, X_new), alarms(PCR(12).fit(X, y, groups=np.arange(96)), X_new)])
    with_groups, without = np.mean(rates, axis=0)
    assert with_groups < 0.1 < 0.5 < without


def test_replicates_among_unlabeled_rows_do_not_tighten_the_limits():
    rates = []
    for rng in generators(10):
        pile, _, _, X_new, y_new = replicated_noise(rng, [3] * 35, 90)
        rates.append(alarms(PCR(15).fit(X_new[:40], y_new[:40], unlabeled=pile), X_new[40:]))
    assert np.mean(rates) < 0.1


@pytest.mark.parametrize("lazy", [False, True])
def test_replicates_are_found_in_a_long_table(lazy):
    (rng,) = generators(1)
    X, y, *_ = replicated_noise(rng, [3] * 1500, 12)
    order = rng.permutation(4500)
    model = PCRCV().fit(da.from_array(X[order], chunks=(1000, 12)) if lazy else X[order], y[order])
    assert 1490 <= model.calibration_.residuals[0].identity.groups.max() + 1 <= 1500


def test_loose_replicates_in_consecutive_rows_with_a_coded_y():
    ratios = []
    for rng in generators(8):
        X, _, specimen, *_ = replicated_noise(rng, [3] * 45, 120, noise=0.8)
        y = np.sort(rng.integers(7, size=45))[specimen] * 1.0
        X += 0.15 * y[:, None] * rng.normal(size=120)
        grouped = chosen_error(PCRCV().fit(X, y, groups=specimen))
        ratios.append([chosen_error(m) / grouped for m in (PCRCV().fit(X, y), as_single_rows(X, y))])
    by_default, by_rows = np.mean(ratios, axis=0)
    assert by_rows < 0.85 < by_default < 1.15


@pytest.mark.parametrize(
    ("n", "N", "x", "y"), [(160, 30, 0.93, 0.92), (260, 55, 0.97, 0.85), (150, 90, 1, 1)]
)
def test_unrelated_series_show_no_skill(n, N, x, y):
    skill = []
    for rng in generators(12):
        X, target = series(rng, n, N, x), series(rng, n, 1, y)[:, 0]
        models = (
            PCRCV(40).fit(X, target),
            as_single_rows(X, target, max_components=40, cv=KFold(20, shuffle=True, random_state=0)),
        )
        skill.append([1 - chosen_error(model) ** 2 / target.var() for model in models])
    by_default, by_rows = np.mean(skill, axis=0)
    assert by_default < 0.15 < 0.5 < by_rows


@pytest.mark.parametrize("kind", ["panel", "season"])
def test_relatives_need_not_be_next_to_each_other(kind):
    ratios = []
    for rng in generators(10):
        if kind == "panel":
            X, y = series(rng, 60, 4 * 25, 0.95).reshape(240, 25), series(rng, 60, 4, 0.9).ravel()
        else:
            X = np.c_[series(rng, 240, 25, 0.95), np.eye(3)[np.arange(240) % 3]]
            y = series(rng, 240, 1, 0.9)[:, 0] + np.resize([3, -0.5, -2.5], 240)
        ratios.append(chosen_error(PCRCV().fit(X, y)) / chosen_error(PCRCV(cv=3).fit(X, y)))
    assert_allclose(np.mean(ratios), 1, atol=0.15)


def test_tests_and_intervals_hold_for_series():
    results = []
    for rng in generators(60):
        X = series(rng, 900, 6, 0.9)
        y = 3 * X[:, 0] + series(rng, 900, 1, 0.85)[:, 0]
        model = PCRCV(jackknife=True).fit(X[:500], y[:500])
        margin = stats.t.ppf(0.975, model.coef_df_) * model.coef_se_
        rejected = np.mean(np.abs(model.coef_[1:]) > margin[1:])
        results.append([rejected, covered(model, X[600:], y[600:]).mean(), alarms(model, X[600:])])
    rejected, coverage, false_alarms = np.mean(results, axis=0)
    assert rejected < 0.09
    assert coverage > 0.86
    assert false_alarms < 0.1


def independent_rows(kind, rng):
    X, y = spectra(rng, 110)
    if kind == "class":
        y = 1.0 * (y > 0)
    if kind == "count":
        y = rng.poisson(np.exp(y / y.std() / 2)) * 1.0
    if kind == "rounded":
        y = np.round(y, 1)
    if kind == "design":
        X = np.repeat(2.0 * np.indices([2] * 5).reshape(5, -1).T - 1, 3, axis=0)
        y = X.sum(axis=1) + X[:, 0] * X[:, 1] + rng.normal(size=96)
    if kind == "yes or no":
        X = rng.integers(2, size=(110, 7))
        y = 1.0 * (X.sum(axis=1) > 3)
    if kind == "kinds":
        kinds = rng.integers(5, size=110)
        X = rng.normal(size=(110, 40)) + 4 * rng.normal(size=(5, 40))[kinds]
        y = kinds * 1.0
    if kind == "categories":
        levels = np.repeat(np.arange(16), 4)
        X = np.c_[np.eye(16)[levels], rng.normal(size=64)]
        y = rng.normal(size=16)[levels] + 0.3 * rng.normal(size=64)
    if kind == "polynomial":
        X = np.sort(rng.uniform(0, 5, size=(80, 1)), axis=0) ** np.arange(1, 5)
        y = np.sin(X[:, 0]) + 0.02 * rng.normal(size=80)
    if kind == "grid":
        X = np.indices([5, 4, 4]).reshape(3, -1).T * 1.0
        y = X.sum(axis=1) + X[:, 0] * X[:, 1] + 0.3 * rng.normal(size=80)
    if kind == "zeros":
        y = np.maximum(y, 0)
    return X, y


KINDS = ["measured", "class", "count", "rounded", "zeros", "design", "grid", "yes or no", "kinds"]


@pytest.mark.parametrize("order", ["as drawn", "by y", "by a feature"])
@pytest.mark.parametrize("kind", [*KINDS, "categories", "polynomial"])
def test_independent_rows_lose_nothing(kind, order):
    for rng in generators(4):
        X, y = independent_rows(kind, rng)
        key = {"as drawn": np.arange(len(y)), "by y": y, "by a feature": X[:, 0]}[order]
        rows = np.argsort(key, kind="stable")
        by_default = PCRCV(20).fit(X[rows], y[rows])
        by_rows = as_single_rows(X, y, max_components=20)
        assert_allclose(chosen_error(by_default), chosen_error(by_rows), rtol=0.05)


def test_the_summary_says_which_folds_and_why():
    (rng,) = generators(1)
    X, y, specimen, X_new, y_new = replicated_noise(rng, [3] * 15, 20)
    wandering = series(rng, 200, 11, 0.95)
    for model, words in [
        (PCRCV().fit(X, y), "one specimen at a time.*45 rows measure only 15 specimens"),
        (PCRCV().fit(X, y, groups=specimen), "one group at a time.*groups were given"),
        (PCRCV().fit(X_new, y_new), "one row at a time.*no replicates or serial order"),
        (PCRCV(cv=4).fit(X_new, y_new), "4 folds.*cv was given"),
        (PCRCV().fit(wandering[:, 1:], wandering[:, 0]), "runs of about.*share their errors"),
    ]:
        assert re.search(words, repr(model.summary()))


def test_compare_and_the_explorable_use_the_same_folds():
    (rng,) = generators(1)
    X, y, specimen, *_ = replicated_noise(rng, [3] * 15, 40)
    found, given = compare(X, y), compare(X, y, groups=specimen)
    assert "15 specimens" in repr(found)
    for method, curve in given.curves.items():
        assert_allclose(found.curves[method].rmse[:10], curve.rmse[:10], rtol=1e-6)
    assert (
        explore_components(X, y).draw(14).readout
        == explore_components(X, y, groups=specimen).draw(14).readout
    )


def warnings_of(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call()
    assert all(each.filename == __file__ for each in caught)
    return [str(each.message) for each in caught]


@pytest.mark.parametrize(
    "fit", [lambda X, y, cv: PCRCV(cv=cv).fit(X, y), lambda X, y, cv: compare(X, y, cv=cv)]
)
def test_an_explicit_cv_gets_one_warning_or_none(fit):
    (rng,) = generators(1)
    X, y, specimen, X_new, y_new = replicated_noise(rng, [3] * 20, 15)
    by_y = np.argsort(y, kind="stable")
    shuffled = KFold(5, shuffle=True, random_state=0)
    for arguments, words in [
        ((X, y, "loo"), ["replicates"]),
        ((X, y, shuffled), ["replicates"]),
        ((X[by_y], y[by_y], 7), ["replicates"]),
        ((X_new, np.sort(y_new), 5), ["sorted by y"]),
        ((X_new, np.sort(y_new > 0)[::-1], KFold(3)), ["sorted by y"]),
        ((X, y, list(GroupKFold(5).split(X, groups=specimen))), []),
        ((X, y, 5), []),
        ((X_new, y_new, 5), []),
        ((X_new, np.sort(y_new), shuffled), []),
        ((X_new, np.sort(y_new), TimeSeriesSplit(3)), []),
    ]:
        messages = warnings_of(lambda arguments=arguments: fit(*arguments))
        assert len(messages) == len(words)
        assert all(word in message for word, message in zip(words, messages))


def test_an_explicit_cv_is_obeyed():
    (rng,) = generators(1)
    X, y, *_ = replicated_noise(rng, [3] * 12, 30)
    with pytest.warns(UserWarning, match="replicates"):
        model = PCRCV(cv="loo").fit(X, y)
    assert_allclose(model.cv_rmse_, as_single_rows(X, y).cv_rmse_)
