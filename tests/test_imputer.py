"""LowRankImputer: how well it fills, what it leaves alone, and awkward tables."""

import pickle
import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from pcr_notes import PCR, PCRCV, LowRankImputer, load_tecator

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def factors(n=80, N=12, rank=3, noise=0.1, share=0.08, seed=7):
    """A table of known rank, the same with gaps, and the covariance of its rows."""
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(rank, N))
    X = rng.normal(size=(n, rank)) @ loadings + noise * rng.normal(size=(n, N))
    holed = np.where(rng.random(X.shape) < share, np.nan, X)
    return X, holed, loadings.T @ loadings + noise**2 * np.eye(N)


def conditional_means(holed, covariance, mean=0.0):
    filled = holed - mean
    for row in filled:
        gap = np.isnan(row)
        row[gap] = covariance[gap][:, ~gap] @ np.linalg.solve(covariance[~gap][:, ~gap], row[~gap])
    return filled + mean


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def fill(X, n_components=None):
    return LowRankImputer(n_components).fit_transform(X)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    check_estimator(LowRankImputer())


@pytest.mark.parametrize("gaps", ["scattered", "ragged", "new rows only"])
def test_tecator_predicts_as_with_complete_data(gaps):
    meat = load_tecator(distinct=True)
    errors = []
    for seed in (101, 102):
        rng = np.random.default_rng(seed)
        train, test = np.split(rng.permutation(193), [145])
        missing = rng.random(meat.X.shape) < 0.05
        if gaps == "ragged":
            starts = rng.integers(120, size=100) * (rng.random(100) < 0.3)
            missing = np.arange(193)[:, None] < starts
        if gaps == "new rows only":
            missing[train] = False
        holed = np.where(missing, np.nan, meat.X)
        plain = PCRCV().fit(meat.X[train], meat.fat[train]).predict(meat.X[test])
        model = make_pipeline(LowRankImputer(), PCRCV()).fit(holed[train], meat.fat[train])
        errors.append([rms(plain - meat.fat[test]), rms(model.predict(holed[test]) - meat.fat[test])])
    complete, filled = np.mean(errors, axis=0)
    assert filled < 1.1 * complete


@pytest.mark.parametrize(("n", "N", "rank"), [(200, 30, 4), (70, 300, 6), (2500, 15, 2), (250, 80, 15)])
def test_finds_the_rank_and_comes_close_to_the_true_model(n, N, rank):
    X, holed, covariance = factors(n, N, rank, noise=0.5)
    imputer = LowRankImputer().fit(holed)
    assert imputer.n_components_ == rank
    best = conditional_means(holed, covariance)
    assert rms(imputer.transform(holed) - X) < 1.15 * rms(best - X)


def test_series_that_start_very_late():
    X, holed, covariance = factors(1500, 24, rank=4, noise=1.0, share=0)
    holed[:1300, :3] = np.nan
    assert rms(fill(holed) - X) < 1.1 * rms(conditional_means(holed, covariance) - X)


def test_near_copies_do_not_spoil_long_gaps():
    # The copies make a high rank the best for scattered cells, and so tempt the blocks to overfit.
    X, _, _ = factors(300, 30, rank=3, noise=1.0)
    X = np.c_[X, X[:, 10:] + 0.02 * np.random.default_rng(1).normal(size=(300, 20))]
    holed = X.copy()
    holed[:200, :5] = np.nan
    assert rms(fill(holed) - X) < 0.8 * rms(fill(holed, 0) - X)


def test_no_harm_when_the_columns_are_unrelated():
    X, holed, _ = factors(120, 25, rank=0, noise=1.0)
    assert rms(fill(holed) - X) < 1.03 * rms(fill(holed, 0) - X)


@pytest.mark.parametrize("n_components", [None, 3, 5])
def test_an_exact_rank_is_recovered(n_components):
    X, holed, _ = factors(100, 20, noise=0)
    assert_allclose(fill(holed, n_components), X, atol=1e-5)


def test_new_rows_get_the_conditional_mean_of_the_fitted_arrays():
    X, holed, _ = factors(share=0.3)
    imputer = LowRankImputer(3).fit(X[:50])
    V = imputer.components_.T
    noise = imputer.noise_variance_
    standard = V * (imputer.explained_variance_ - noise) @ V.T + noise * np.eye(12)
    covariance = standard * np.outer(imputer.scale_, imputer.scale_)
    expected = conditional_means(holed[50:], covariance, imputer.mean_)
    assert_allclose(imputer.transform(holed[50:]), expected)
    assert_allclose(imputer.transform(holed[50:51]), expected[:1])


def test_known_cells_and_the_input_are_untouched():
    holed = np.asfortranarray(factors()[1] + 1e3)
    holed.flags.writeable = False
    known = ~np.isnan(holed)
    assert_array_equal(fill(holed)[known], holed[known])


def test_repeatable_in_any_order_of_rows_and_after_pickling():
    _, holed, _ = factors()
    imputer = pickle.loads(pickle.dumps(LowRankImputer().fit(holed)))
    assert_array_equal(imputer.transform(holed), fill(holed))
    assert_allclose(fill(holed[::-1])[::-1], fill(holed))


@pytest.mark.parametrize(
    ("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e8), (10.0 ** np.arange(-6, 6), 7)]
)
def test_units_and_offsets_do_not_matter(unit, offset):
    _, holed, _ = factors()
    assert_allclose((fill(holed * unit + offset) - offset) / unit, fill(holed), atol=1e-6)


def test_constant_and_empty_columns_and_rows_take_no_part():
    _, holed, _ = factors()
    constant = np.where(np.arange(80) % 7, 0.1, np.nan)
    single = np.where(np.arange(80) == 5, 3.0, np.nan)
    table = np.vstack([np.c_[holed, constant, single, np.full(80, np.nan)], np.full(15, np.nan)])
    imputer = LowRankImputer().fit(table)
    filled = imputer.transform(table)
    assert_allclose(filled[:80, :12], fill(holed))
    assert_array_equal(filled[:, 12:], np.tile([0.1, 3, 0], (81, 1)))
    assert_array_equal(filled[80], imputer.mean_)
    table[:, 12:] = 1e9
    assert_allclose(imputer.transform(table)[:, :12], filled[:, :12])


@pytest.mark.parametrize("share", [0, 0.3, 0.9, 1])
@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (2, 2), (3, 40), (9, 1), (9, 2), (30, 30)])
def test_small_and_sparse_tables_get_modest_values(shape, share):
    X, holed, _ = factors(*shape, share=share)
    assert np.abs(fill(holed)).max() <= 2 * np.abs(X).max()


def test_rank_zero_is_the_mean_and_too_high_a_rank_warns():
    X, holed, _ = factors()
    assert_allclose(fill(holed, 0), np.where(np.isnan(holed), np.nanmean(holed, axis=0), holed))
    with pytest.warns(UserWarning, match="room for only 11"):
        assert LowRankImputer(50).fit(X).n_components_ == 11


@pytest.mark.parametrize("shape", [(40, 5000), (20000, 10)])
def test_memory_is_a_few_copies(shape):
    _, holed, _ = factors(*shape)
    tracemalloc.start()
    try:
        fill(holed)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 15 * holed.nbytes


def test_containers():
    _, holed, _ = factors()
    expected = fill(holed)
    names = [f"x{j}" for j in range(12)]
    frame = pd.DataFrame(holed, columns=names, index=np.arange(80) + 100)
    masked = np.ma.masked_equal(np.nan_to_num(holed, nan=-9999), -9999)
    for table in (masked, frame.astype("Float64"), pl.DataFrame(holed).fill_nan(None), holed.tolist()):
        assert_allclose(fill(table), expected)
    imputer = LowRankImputer().set_output(transform="pandas").fit(frame)
    assert list(imputer.get_feature_names_out()) == names
    pd.testing.assert_frame_equal(imputer.transform(frame), pd.DataFrame(expected, frame.index, names))


@pytest.mark.parametrize("names", [list("abcdefghijkl"), list(range(850, 862))])
def test_columns_in_another_order_are_refused(names):
    frame = pd.DataFrame(factors()[1], columns=names)
    with pytest.raises(ValueError, match="order"):
        LowRankImputer().fit(frame).transform(frame[names[::-1]])


@pytest.mark.parametrize(
    ("table", "error", "message"),
    [
        (pd.DataFrame({"a": [1, 2], "b": [np.nan, -np.inf]}), ValueError, "row 1, column 'b'"),
        (pd.DataFrame({"a": [1, 2], "b": [2, "#DIV/0!"]}), ValueError, "'b' of X holds '#DIV/0!'"),
        (csr_array(np.eye(2)), TypeError, "toarray"),
        (da.ones((2, 2)), TypeError, "compute"),
    ],
)
def test_refusals(table, error, message):
    with pytest.raises(error, match=message):
        LowRankImputer().fit(table)
    with pytest.raises(error, match=message):
        LowRankImputer().fit(np.eye(2)).transform(table)


@pytest.mark.parametrize("n_components", [-1, 0.9, True, "auto"])
def test_impossible_ranks(n_components):
    with pytest.raises(ValueError, match="n_components must be an integer"):
        fill(np.eye(3), n_components)


def test_only_a_gap_in_x_points_to_the_imputer():
    X, holed, _ = factors()
    with pytest.raises(ValueError, match=r"preprocess=LowRankImputer\(\)"):
        PCR().fit(holed, X[:, 0])
    with pytest.raises(ValueError, match="sample_weight") as refusal:
        PCR().fit(X, X[:, 0], sample_weight=np.r_[np.nan, np.ones(79)])
    assert "LowRankImputer" not in str(refusal.value)
