"""What users stored still opens, and no method changes what would be stored."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from pcr_notes import PCR, PCRCV, upgrade_pickle
from pcr_notes.base.datasets import factor_data

FOLDER = Path(__file__).with_name("pickles-0.1.0")
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


def answers_of(loaded):
    rows = np.array(ANSWERS["new_rows"])
    model = loaded
    if isinstance(loaded, Pipeline):
        rows = loaded[:-1].transform(rows)
        model = loaded[-1]
    if hasattr(model, "feature_names_in_"):
        rows = pd.DataFrame(rows, columns=ANSWERS["columns"])
    assert type(model) in (PCR, PCRCV)
    answers = vars(model.diagnose(rows)) | {"predict": model.predict(rows)}
    assert_allclose(model.coefficients()[0], model.coef_)
    assert_allclose(
        model.model_.components.shares[: model.n_components_], model.explained_variance_ratio_
    )
    if isinstance(model, PCRCV):
        _, measured, predicted = model.held_out(0)
        weights = model.calibration_.residuals[0].identity.weights[
            np.argsort(model.calibration_.residuals[0].identity.numbers)
        ]
        assert_allclose(np.average((measured - predicted) ** 2, 0, weights), model.cv_rmse_[0] ** 2)
        answers |= {"cv_rmse": model.cv_rmse_, "interval": model.predict_interval(rows)}
    return answers


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ANSWERS["models"])
def test_a_pickle_from_the_first_release_gives_its_old_answers(name):
    upgraded = upgrade_pickle(FOLDER / f"{name}.pkl")
    for model in (upgraded, pickle.loads(pickle.dumps(upgraded))):
        answers = answers_of(model)
        for field, recorded in ANSWERS["models"][name].items():
            assert_allclose(answers[field], recorded, rtol=1e-10, err_msg=field)
    assert repr(clone(upgraded)) == repr(upgraded)


def test_a_pickle_of_today_needs_no_upgrade(tmp_path):
    X, y, *_ = factor_data(30, 4, rng=0)
    model = PCRCV().fit(X, y)
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(model))
    assert_allclose(
        upgrade_pickle(tmp_path / "model.pkl").predict_interval(X), model.predict_interval(X)
    )


@pytest.mark.parametrize("model", [PCR(2), PCRCV(jackknife=True)], ids=str)
def test_no_method_changes_a_fitted_estimator(model):
    X, y, *_ = factor_data(30, 4, rng=0)
    before = pickle.dumps(model.fit(X, y))
    model.predict(X)
    model.transform(X)
    model.diagnose(X)
    model.summary()
    if isinstance(model, PCRCV):
        model.predict_interval(X)
        model.held_out()
    assert pickle.dumps(model) == before
