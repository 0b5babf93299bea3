"""Input that cannot be fitted is refused with its cause, and the way out that is offered works."""

import io

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from sklearn.model_selection import PredefinedSplit

import pcr_notes
from pcr_notes import PCR, PCRCV, compare, min_norm_path, pcr_path

rng = np.random.default_rng(0)
X = rng.normal(size=(30, 4))
y = X @ [1, 2, 3, 4] + rng.normal(size=30)
COLUMNS = dict(zip("abcd", X.T))
NUMERALS = [f"{value:.3f}" for value in X[:, 2]]
COMMAS = [numeral.replace(".", ",") for numeral in NUMERALS]


def as_rows(columns):
    return [list(row) for row in zip(*columns.values())]


def as_objects(columns):
    return np.array(as_rows(columns), dtype=object)


FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]
each_frame = pytest.mark.parametrize("frame", FRAMES, ids=["pandas", "polars", "pyarrow"])
each_table = pytest.mark.parametrize(
    ("table", "label"), [*((frame, "'c'") for frame in FRAMES), (as_rows, "2"), (as_objects, "2")]
)


def replaced(cells, row, cell):
    return [*cells[:row], cell, *cells[row + 1 :]]


@each_table
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (replaced(NUMERALS, 11, "#DIV/0!"), "'#DIV/0!' at row 11: text among numbers"),
        (replaced(COMMAS, 11, "#DIV/0!"), "'#DIV/0!' at row 11: text among numbers"),
        (replaced(NUMERALS, 29, " "), "' ' at row 29: text among numbers"),
        (replaced(COMMAS, 0, "3"), f"'{COMMAS[1]}' at row 1: .*decimal=','"),
        (replaced(NUMERALS, 4, "1.234,5"), "'1.234,5' at row 4: .*decimal=','"),
        ([None, *["pork"] * 29], "'pork' at row 1: a category"),
    ],
    ids=["error code", "error code among commas", "blank", "commas", "thousands", "category"],
)
def test_the_cell_at_fault_is_named(table, label, cells, message):
    with pytest.raises(ValueError, match=f"Column {label} of X holds {message}"):
        PCR().fit(table(COLUMNS | {"c": cells}), y)


@pytest.mark.parametrize(
    ("read", "option"), [(pd.read_csv, {"decimal": ","}), (pl.read_csv, {"decimal_comma": True})]
)
def test_a_file_with_decimal_commas(read, option):
    text = pd.DataFrame(COLUMNS).to_csv(sep=";", decimal=",", index=False)
    separator = {"sep" if read is pd.read_csv else "separator": ";"}
    ((keyword, value),) = option.items()
    with pytest.raises(ValueError, match=f"Column 'a' .* at row 0: .*{keyword}={value!r}"):
        PCR().fit(read(io.StringIO(text), **separator), y)
    assert_allclose(
        PCR().fit(read(io.StringIO(text), **separator, **option), y).coef_, PCR().fit(X, y).coef_
    )


def test_text_in_the_response():
    with pytest.raises(ValueError, match=r"Column 'fat' of y holds '<0\.1' at row 11"):
        PCR().fit(X, pd.Series(replaced(NUMERALS, 11, "<0.1"), name="fat"))


@pytest.mark.parametrize(
    "column",
    [
        pd.date_range("2020", periods=30).insert(0, pd.NaT)[:30],
        pd.period_range("2020", periods=30, freq="M").insert(0, pd.NaT)[:30],
        [None, *pd.date_range("2020", periods=29, freq="h").time],
    ],
    ids=["dates", "months", "times"],
)
def test_the_first_date_is_named(column):
    with pytest.raises(ValueError, match=r"Column 'c' of X holds .* at row 1: a date"):
        PCR().fit(pd.DataFrame(COLUMNS | {"c": column}), y)


MEATS = ["beef", "lamb", "pork"] * 10


@pytest.mark.parametrize(
    "data",
    [
        *(table(COLUMNS | {"c": MEATS}) for table in [*FRAMES, as_rows, as_objects]),
        pd.DataFrame(COLUMNS | {"c": pd.Categorical(np.arange(30) % 3)}),
        pl.DataFrame(COLUMNS | {"c": pl.Series(MEATS, dtype=pl.Categorical)}),
        pa.table(COLUMNS | {"c": pa.array(MEATS).dictionary_encode()}),
    ],
)
def test_the_line_offered_encodes_a_category(data):
    with pytest.raises(ValueError, match="a category") as refusal:
        PCR().fit(data, y)
    encoded = eval(str(refusal.value).split("encode it: ")[1], {"X": data, "pd": pd})
    by_hand = np.c_[X[:, [0, 1, 3]], np.tile(np.eye(3), (10, 1))]
    assert_allclose(PCR().fit(encoded, y).predict(encoded), PCR().fit(by_hand, y).predict(by_hand))


@pytest.mark.parametrize("series", [list, pd.Series, pl.Series, lambda cells: pa.chunked_array([cells])])
def test_the_line_offered_encodes_a_response(series):
    with pytest.raises(ValueError, match="a category") as refusal:
        PCR().fit(X, series(MEATS))
    encoded = eval(str(refusal.value).split("encode it: ")[1], {"y": series(MEATS), "pd": pd})
    assert_allclose(PCR().fit(X, encoded).coef_, PCR().fit(X, np.tile(np.eye(3), (10, 1))).coef_)


@each_frame
@pytest.mark.parametrize("nothing", [None, np.nan])
def test_an_empty_column_is_named_ahead_of_a_single_gap(frame, nothing):
    data = frame(COLUMNS | {"a": np.r_[np.nan, X[1:, 0]], "c": [nothing] * 30})
    fitted = PCR().fit(frame(COLUMNS), y)
    for call in (
        PCR().fit,
        pcr_path,
        lambda data, _: fitted.predict(data),
        lambda data, _: fitted.diagnose(data),
    ):
        with pytest.raises(ValueError, match="Column 'c' of X is empty throughout"):
            call(data, y)


def test_the_line_offered_drops_empty_columns():
    data = pd.DataFrame(COLUMNS).assign(e=np.nan, f=None)
    with pytest.raises(ValueError, match=r"Column 'e' .* like 1 more") as refusal:
        PCR().fit(data, y)
    cleaned = eval(str(refusal.value).split("in pandas, ")[1].rstrip("."), {"X": data})
    assert_allclose(PCR().fit(cleaned, y).coef_, PCR().fit(X, y).coef_)


@pytest.mark.parametrize(
    "store", [np.asarray, lambda values: da.from_array(values, chunks=(50_000, -1))]
)
@pytest.mark.parametrize("weights", [None, np.arange(200_000) % 2], ids=["plain", "weighted"])
def test_a_column_is_empty_only_if_every_block_is(store, weights):
    tall = np.c_[np.arange(200_000.0), np.ones(200_000), np.full(200_000, np.nan)]
    with pytest.raises(ValueError, match="Column 2 of X is empty throughout"):
        PCR().fit(store(tall), tall[:, 0], weights)
    tall[:150_001, 2] = 1
    with pytest.raises(ValueError, match="at row 150001, column 2"):
        PCR().fit(store(tall), tall[:, 0], weights)


def test_an_empty_response_and_a_single_new_row():
    with pytest.raises(ValueError, match=r"response 'y' is NaN in all but 0"):
        PCR().fit(X, np.full(30, np.nan))
    with pytest.raises(ValueError, match="at row 0, column 1"):
        PCR().fit(X, y).predict([[0, np.nan, 0, 0]])


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame(X, columns=list("abac")),
        pd.DataFrame(X, columns=[850, 852, 850, 854]),
        pa.table(list(X.T), names=list("abac")),
    ],
)
def test_repeated_column_names(data):
    for call in (PCR().fit, compare, lambda data, _: PCR().fit(X, y).predict(data)):
        with pytest.raises(ValueError, match=r"X has 2 columns called ('a'|850)\. Rename"):
            call(data, y)


LABELS = [1, 2, 3] * 10


@pytest.mark.parametrize("labels", [LABELS, np.array(LABELS), pd.Series(LABELS), ["ab", "cd"] * 15])
def test_fold_labels_as_cv(labels):
    for call in (PCRCV(cv=labels).fit, lambda X, y: compare(X, y, cv=labels)):
        with pytest.raises(ValueError, match="PredefinedSplit"):
            call(X, y)


def test_the_splitter_offered_takes_fold_labels():
    assert_allclose(
        PCRCV(cv=PredefinedSplit(LABELS)).fit(X, y).cv_rmse_,
        PCRCV(cv=3).fit(X, y, groups=LABELS).cv_rmse_,
    )


INDEXES = {
    "integers": pd.RangeIndex(30),
    "uneven integers": pd.Index(np.arange(30) ** 2),
    "working days": pd.bdate_range("2020-01-01", periods=30),
    "names": pd.Index([f"s{row}" for row in range(30)]),
    "pairs": pd.MultiIndex.from_product([range(10), list("uvw")]),
    "repeats": pd.Index(np.arange(30) // 3),
}
each_index = pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)


def cleaned_apart(index):
    """X without row 5 and y without row 20."""
    features = pd.DataFrame(COLUMNS | {"a": replaced(X[:, 0], 5, np.nan)}, index=index)
    return features.dropna(), pd.Series(replaced(y, 20, np.nan), index=index).dropna()


@each_index
def test_rows_cleaned_apart_are_refused(index):
    with pytest.raises(ValueError, match="X and y label different rows") as refusal:
        PCR().fit(*cleaned_apart(index))
    labels = index.tolist()
    assert f"row 5 is {labels[6]!r} in X but {labels[5]!r} in y" in str(refusal.value)


def plot_predictions(features, response):
    model = PCR().fit(features, response.to_numpy())
    return pcr_notes.plot_predictions(model, features, response, ax=Figure().add_subplot())


@pytest.mark.parametrize(
    "call",
    [
        PCRCV(cv=5).fit,
        compare,
        pcr_path,
        min_norm_path,
        plot_predictions,
        PCR().fit(pd.DataFrame(COLUMNS), y).score,
        pcr_notes.explore_components,
        pcr_notes.explore_filters,
        lambda features, other: PCR().fit(features, y[:29], sample_weight=other.abs()),
        lambda features, other: PCRCV(cv=5).fit(features, y[:29], groups=other),
        lambda features, other: PCR().fit(X[:29], features["a"], sample_weight=other.abs()),
        lambda features, other: PCR().fit(xr.DataArray(features), xr.DataArray(other)),
    ],
)
def test_everything_that_pairs_rows_refuses_them(call):
    with pytest.raises(ValueError, match=r"label different rows: row 5 is 6 in \w+ but 5 in"):
        call(*cleaned_apart(INDEXES["integers"]))


@each_index
@pytest.mark.parametrize("lag", [1, 2, 12, -1, -4])
def test_a_lag_pairs_by_position(index, lag):
    rows = [slice(None, -abs(lag)), slice(abs(lag), None)]
    of_x, of_y = rows if lag > 0 else rows[::-1]
    model = PCR().fit(pd.DataFrame(X, index=index).iloc[of_x], pd.Series(y, index=index).iloc[of_y])
    assert_allclose(model.coef_, PCR().fit(X[of_x], y[of_y]).coef_)


@each_index
def test_a_fresh_index_pairs_by_position(index):
    features, response = cleaned_apart(index)
    want = PCR().fit(features.to_numpy(), response.to_numpy()).coef_
    assert_allclose(PCR().fit(features.reset_index(drop=True), response).coef_, want)
    assert_allclose(PCR().fit(features, response.reset_index(drop=True)).coef_, want)


@each_index
def test_reversed_rows_are_not_taken_for_a_lag(index):
    with pytest.raises(ValueError, match="different orders: row 0"):
        PCR().fit(pd.DataFrame(X, index=index), pd.Series(y, index=index).iloc[::-1])


def test_training_features_with_test_responses():
    with pytest.raises(ValueError, match="row 0 is 0 in X but 1 in y"):
        PCR().fit(pd.DataFrame(X).iloc[::2], pd.Series(y).iloc[1::2])
