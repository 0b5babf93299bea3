"""Unlabeled rows inside a Pipeline or a cross-validation are used rightly, or refused."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PowerTransformer

from pcr_notes import PCR, PCRCV
from pcr_notes.base.datasets import factor_data

X, y, _, PILE, _ = factor_data(40, 9, rng=3)
ESTIMATORS = pytest.mark.parametrize("new", [lambda: PCR(3), lambda: PCRCV(4)], ids=["PCR", "PCRCV"])


@ESTIMATORS
def test_a_pipeline_that_leaves_them_raw_is_refused(new):
    pipeline = Pipeline([("power", PowerTransformer()), ("pcr", new())])
    with pytest.raises(ValueError, match="transform_input"):
        pipeline.fit(X, y, pcr__unlabeled=PILE)
    with pytest.raises(ValueError, match="transform_input"):
        Pipeline([("first", new()), ("pcr", new())]).fit(X, y, pcr__unlabeled=PILE)


@ESTIMATORS
def test_a_pipeline_that_transforms_them_is_right(new):
    with sklearn.config_context(enable_metadata_routing=True):
        steps = [("power", PowerTransformer()), ("pcr", new().set_fit_request(unlabeled=True))]
        pipeline = Pipeline(steps, transform_input=["unlabeled"]).fit(X + 9, y, unlabeled=PILE + 9)
    power = PowerTransformer().fit(X + 9)
    by_hand = new().fit(power.transform(X + 9), y, unlabeled=power.transform(PILE + 9))
    assert_allclose(pipeline[-1].coef_, by_hand.coef_)
    assert pipeline[-1].diagnose(power.transform(X + 9)).outlier.mean() < 0.2


@ESTIMATORS
def test_a_pipeline_with_nothing_before_it_is_right(new):
    pipeline = Pipeline([("nothing", "passthrough"), ("pcr", new())]).fit(X, y, pcr__unlabeled=PILE)
    assert_allclose(pipeline[-1].coef_, new().fit(X, y, unlabeled=PILE).coef_)


@ESTIMATORS
def test_cross_validation_never_cuts_them_silently(new):
    with pytest.raises(ValueError, match="as many rows as X"):
        cross_val_predict(new(), X, y, params={"unlabeled": PILE[:40]})
    with pytest.raises(ValueError, match="as many rows as X"):
        GridSearchCV(new(), {"scale": [True]}, error_score="raise").fit(X, y, unlabeled=PILE[:40])
    by_hand = [
        new().fit(X[train], y[train], unlabeled=PILE[:39]).predict(X[test])
        for train, test in KFold(5).split(X)
    ]
    found = cross_val_predict(new(), X, y, params={"unlabeled": PILE[:39]})
    assert_allclose(found, np.concatenate(by_hand))


def test_as_many_unlabeled_rows_as_labelled_ones_are_otherwise_fine():
    assert PCR(3).fit(X, y, unlabeled=PILE[:40]).n_components_ == 3
    own = cross_val_predict(PCR(3), X, y, params={"unlabeled": X})
    assert_allclose(own, cross_val_predict(PCR(3), X, y))
