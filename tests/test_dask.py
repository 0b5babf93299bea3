"""Fits on a real cluster of worker processes equal the fits in memory."""

import os
import signal

import dask.array as da
import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import PredefinedSplit, TimeSeriesSplit

from pcr_notes import PCR, PCRCV, load_tecator, power_law, simulate_risk
from pcr_notes.base.datasets import factor_data
from pcr_notes.data import dask_design

X, y, *_ = factor_data(4000, 12, rng=0)
X += 1e4
CHUNKS = (1500, 1, 0, 7, 992, 1500)


@pytest.fixture(scope="module", autouse=True)
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def lazy(values, columns=-1):
    return da.from_array(values, chunks=(CHUNKS, columns)[: values.ndim])


@pytest.mark.parametrize("cv", ["auto", 7, TimeSeriesSplit(2)], ids=str)
def test_uneven_chunks(cv):
    ours, want = PCRCV(cv=cv).fit(lazy(X, 5), lazy(y)), PCRCV(cv=cv).fit(X, y)
    assert_allclose(ours.cv_rmse_, want.cv_rmse_, rtol=1e-11)
    assert_allclose(ours.held_out().predicted, want.held_out().predicted, atol=1e-9)
    lower, _ = ours.predict_interval(lazy(X))
    assert isinstance(lower, da.Array)
    assert_allclose(lower.compute(), want.predict_interval(X)[0], atol=1e-8)


def test_weights_groups_and_responses():
    Y, w, groups = np.c_[y, y**2], np.arange(4000) % 3, np.arange(4000) // 5
    ours = PCRCV(jackknife=True, select="onesigma").fit(lazy(X), lazy(Y, 1), lazy(w), lazy(groups))
    want = PCRCV(jackknife=True, select="onesigma").fit(X, Y, w, groups)
    for name in ("cv_rmse_", "coef_", "coef_se_"):
        assert_allclose(getattr(ours, name), getattr(want, name), rtol=1e-8)
    assert_allclose(ours.transform(lazy(X)).compute(), want.transform(X), atol=1e-8)


@pytest.mark.parametrize("rubbish", [1e300, np.nan, np.ma.masked], ids=str)
def test_rubbish_in_rows_of_weight_zero(rubbish):
    w = np.arange(4000) % 3
    w[1500:1508] = 0  # two whole chunks
    spoiled = [
        np.ma.array(values, copy=True) if rubbish is np.ma.masked else values.copy() for values in (X, y)
    ]
    for values in spoiled:
        values[w == 0] = rubbish
    folds = np.arange(4000) % 5
    used = w > 0
    ours = PCRCV(cv=PredefinedSplit(folds), select="min").fit(*map(lazy, spoiled), lazy(w))
    want = PCRCV(cv=PredefinedSplit(folds[used]), select="min").fit(X[used], y[used], w[used])
    assert_allclose(ours.cv_rmse_, want.cv_rmse_, rtol=1e-11)
    assert_allclose(ours.coef_, want.coef_, rtol=1e-8)
    ours = PCR(3).fit(*map(lazy, spoiled), w)
    assert_allclose(ours.coef_, PCR(3).fit(X[used], y[used], w[used]).coef_, rtol=1e-8)


def masked(values, cell=None):
    filled = values.copy()
    if cell is not None:
        filled[cell] = -9999
    return da.ma.masked_equal(lazy(filled, 5), -9999)


@pytest.mark.parametrize("dtype", [float, int])
def test_a_masked_cell_is_missing(dtype):
    features = masked(X.astype(dtype), (2600, 7))
    model = PCR(3).fit(X, y)
    for call in (
        lambda: PCR().fit(features, y),
        lambda: PCRCV(cv=5).fit(features, y),
        lambda: PCR().fit(X, y, unlabeled=features),
        lambda: model.predict(features).compute(),
        lambda: model.transform(features).compute(),
    ):
        with pytest.raises(ValueError, match="row 2600, column 7"):
            call()
    with_a_gap = PCR().fit(lazy(X), masked(y.astype(dtype), 2600))
    assert_allclose(with_a_gap.coef_, PCR().fit(X, y.astype(dtype), np.arange(len(y)) != 2600).coef_)


def test_a_mask_that_hides_nothing():
    ours, want = PCRCV(cv=5).fit(masked(X), masked(y)), PCRCV(cv=5).fit(X, y)
    assert_allclose(ours.cv_rmse_, want.cv_rmse_, rtol=1e-11)
    assert_allclose(ours.predict(masked(X)).compute(), want.predict(X), atol=1e-8)


def test_ill_conditioned_spectra():
    meat = load_tecator()
    spectra = da.from_array(meat.X, chunks=(60, 100))
    assert_allclose(
        PCRCV(cv=5).fit(spectra, meat.fat).cv_rmse_,
        PCRCV(cv=5).fit(meat.X, meat.fat).cv_rmse_,
        rtol=1e-6,
    )
    ours, want = PCR(30).fit(spectra, meat.fat), PCR(30).fit(meat.X, meat.fat)
    assert_allclose(ours.predict(meat.X), want.predict(meat.X), atol=1e-6)
    assert_allclose(ours.diagnose(meat.X).q_limit, want.diagnose(meat.X).q_limit, rtol=1e-4)


def test_lazy_unlabeled_rows():
    assert_allclose(
        PCR(9).fit(X[:6], y[:6], unlabeled=lazy(X)).coef_, PCR(9).fit(X[:6], y[:6], unlabeled=X).coef_
    )


def test_a_worker_killed_while_summarising(client, tmp_path, monkeypatch):
    marker = tmp_path / "killed"

    def die_once(block, *rest):
        if len(block) == 992 and not marker.exists():
            marker.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return dask_design._reduce_chunk(block, *rest)  # on the worker, this is the real one

    monkeypatch.setattr(dask_design, "_reduce_chunk", die_once)
    model = PCRCV().fit(lazy(X), y)
    client.wait_for_workers(2)
    assert int(marker.read_text()) not in [os.getpid(), *client.run(os.getpid).values()]
    assert_allclose(model.cv_rmse_, PCRCV().fit(X, y).cv_rmse_, rtol=1e-11)


def test_simulation_on_the_cluster(client):
    with joblib.parallel_config(backend="dask"):
        spread = simulate_risk(power_law(1, 100), n=30, trials=6, rng=0, n_jobs=-1)
    assert_array_equal(spread.errors, simulate_risk(power_law(1, 100), n=30, trials=6, rng=0).errors)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PCRCV(cv="loo").fit(lazy(X), y), "cv=10"),
        (lambda: PCRCV(select="randomization").fit(lazy(X), y), "onesigma"),
        (lambda: PCR().fit(lazy(X)[:5], y[:5]), "compute"),
        (lambda: PCR().fit(lazy(X)[lazy(y) > 0], y[y > 0]), "compute_chunk_sizes"),
        (
            lambda: PCR().fit(lazy(np.where(np.arange(4000)[:, None] == 2600, np.nan, X)), y),
            "row 2600, column 0",
        ),
        (lambda: PCR().fit(X, y).diagnose(lazy(X)), "in memory"),
        (lambda: PCR().fit(X, y).predict(lazy(X)[:, :3]), "expecting 12 features"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
