"""Every kind of data frame gives what the same numbers give in an array."""

import datetime
import gc
import pickle
import weakref

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from numpy.testing import assert_allclose

import pcr_notes
from pcr_notes import PCR, PCRCV

rng = np.random.default_rng(0)
COLUMNS = {"a": rng.normal(size=30), "b": rng.integers(9, size=30), "c": rng.random(30) > 0.5}
X = np.column_stack(list(COLUMNS.values()))
y = X @ [1, 2, 3] + rng.normal(size=30)
weights = 1.0 + np.arange(30) % 3
groups = [f"specimen {row // 2}" for row in range(30)]

LIBRARIES = {
    "pandas": (pd.DataFrame, pd.Series),
    "polars": (pl.DataFrame, pl.Series),
    "pyarrow": (pa.table, lambda values: pa.chunked_array([values])),
}
each_library = pytest.mark.parametrize(("frame", "series"), LIBRARIES.values(), ids=LIBRARIES)


@each_library
def test_a_frame_gives_the_answers_of_an_array(frame, series):
    table = frame(COLUMNS)
    ours = PCRCV().fit(table, series(y), series(weights), series(groups))
    want = PCRCV().fit(X, y, weights, groups)
    assert ours.feature_labels_ == list(COLUMNS)
    assert_allclose(ours.cv_rmse_, want.cv_rmse_, strict=True)
    assert_allclose(ours.predict_interval(table), want.predict_interval(X))
    assert_allclose(ours.diagnose(table).t2, want.diagnose(X).t2)
    assert PCR().fit(table, frame({"fat": y})).response_names_ == ["fat"]


@each_library
@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([*range(29), None], "row 29, column 'c'"),
        ([True] * 29 + [None], "row 29, column 'c'"),
        (["1,5"] * 30, "Column 'c' of X holds '1,5'"),
        ([datetime.date(2020, 1, 1 + day) for day in range(30)], "Column 'c'"),
        ([datetime.timedelta(days=day) for day in range(30)], "Column 'c'"),
    ],
    ids=["gap", "gap in booleans", "text", "dates", "durations"],
)
def test_a_bad_column_is_named(frame, series, column, message):
    with pytest.raises(ValueError, match=message):
        PCR().fit(frame(COLUMNS | {"c": column}), y)


@each_library
def test_reordered_columns_are_refused(frame, series):
    with pytest.raises(ValueError, match="order"):
        PCR().fit(frame(COLUMNS), y).predict(frame(dict(reversed(COLUMNS.items()))))


@each_library
def test_a_missing_group_is_named(frame, series):
    with pytest.raises(ValueError, match=r"groups has a missing .* row 29"):
        PCRCV().fit(X, y, groups=series([*groups[:-1], None]))


@pytest.mark.parametrize("dtype", ["boolean", "Int64", "int64[pyarrow]", object])
def test_pandas_own_missing_value_is_named(dtype):
    table = pd.DataFrame(COLUMNS).assign(c=pd.array([1] * 29 + [pd.NA], dtype=dtype))
    with pytest.raises(ValueError, match="row 29, column 'c'"):
        PCR().fit(table, y)


def test_a_frame_is_left_as_it_was():
    table = pd.DataFrame(COLUMNS)
    PCR().fit(table, y).predict(table)
    pd.testing.assert_frame_equal(table, pd.DataFrame(COLUMNS))


@pytest.mark.parametrize("container", [np.ndarray.tolist, pd.DataFrame, pl.DataFrame])
def test_the_explorable_samples_rows_of_any_large_container(container):
    large = np.random.default_rng(1).normal(size=(300_000, 4))
    want = pcr_notes.explore_components(large, large[:, 0]).frame([2])
    assert pcr_notes.explore_components(container(large), large[:, 0]).frame([2]).readout == want.readout


def test_xarray_in_memory_gives_the_answers_of_an_array():
    features = xr.DataArray(X, coords={"sample": np.arange(30) + 100, "nm": [850, 852, 854]})
    response, repeats, specimens = (
        xr.DataArray(values, coords={"sample": features["sample"]}) for values in (y, weights, groups)
    )
    ours = PCRCV(cv="loo").fit(features, response, repeats, specimens)
    want = PCRCV(cv="loo").fit(X, y, weights, groups)
    assert_allclose(ours.cv_rmse_, want.cv_rmse_, strict=True)
    assert_allclose(ours.predict(features), want.predict(X), strict=True)
    assert_allclose(ours.diagnose(features).t2, want.diagnose(X).t2)
    assert str(pcr_notes.compare(features, response, cv=5)) == str(pcr_notes.compare(X, y, cv=5))


@pytest.mark.parametrize("mask", [np.ma.masked_equal, lambda *given: da.ma.masked_equal(*given)])
@pytest.mark.parametrize("name", ["y", "sample_weight", "groups"])
def test_no_mask_is_dropped(mask, name):
    values = np.r_[1:8, 9999, 9:31]
    if name == "y":
        assert 7 not in PCRCV(cv=5).fit(X, mask(values, 9999)).held_out().rows
        return
    with pytest.raises(ValueError, match=f"{name} has a missing .* row 7"):
        PCRCV(cv=5).fit(X, **{"y": y, name: mask(values, 9999)})


@pytest.mark.parametrize(
    "container", [np.asarray, np.ma.asarray, pd.DataFrame, pl.DataFrame, xr.DataArray, da.from_array]
)
@pytest.mark.parametrize("make", [lambda: PCR(3), lambda: PCRCV(3, cv=5)], ids=["PCR", "PCRCV"])
def test_no_copy_of_x_stays_in_the_model(container, make):
    tall = np.random.default_rng(1).normal(size=(20_000, 100))
    model = make().fit(container(tall), tall[:, 0].copy())
    assert len(pickle.dumps(model)) < tall.nbytes / 10
    original = weakref.ref(tall)
    del tall
    gc.collect()
    assert original() is None
