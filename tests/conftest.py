from types import SimpleNamespace

import forced
import matplotlib
import numpy as np
import pytest
from sklearn.model_selection import KFold, LeaveOneOut

matplotlib.use("Agg")

ROUTES_AND_SHAPES = [(name, wide) for name in forced.ROUTES_BY_NAME for wide in (False, True)]
ROUTES_AND_SHAPES.remove(("scatters", True))  # that route is for tall data only


@pytest.fixture(params=ROUTES_AND_SHAPES, ids=str)
def route(request):
    """A PCRCV that takes one route, and the small data set that the awkward inputs are built from."""
    name, wide = request.param
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 4))
    y = X @ [1, 2, 3, 4] + rng.normal(size=30)
    if wide:
        X = np.c_[X, rng.normal(size=(30, 41))]
    splitter = LeaveOneOut() if name in ("secular", "chosen") else KFold(7)
    return SimpleNamespace(
        name=name,
        PCRCV=forced.pcrcv_with(forced.ROUTES_BY_NAME[name]),
        wide=wide,
        X=X,
        y=y,
        scale=name != "secular",
        splits=list(splitter.split(X)),
    )
