from functools import partial
from types import SimpleNamespace

import matplotlib
import numpy as np
import pytest
from sklearn.model_selection import KFold, LeaveOneOut

from pcr_notes.core import eigen
from pcr_notes.crossval import routes

matplotlib.use("Agg")

ROUTES = {
    "chosen": None,
    "scatters": [partial(routes.streaming, root=False)],
    "roots": [],
    "batched": [routes.batched],
    "lanczos": [routes.batched],
    "secular": [routes.leave_one_out],
}


@pytest.fixture(params=[(name, wide) for name in ROUTES for wide in (False, True)], ids=str)
def route(request, monkeypatch):
    """Force one route, and give the small data set that the awkward inputs are built from."""
    name, wide = request.param
    if name != "chosen":
        forced = [] if wide and name == "scatters" else ROUTES[name]
        monkeypatch.setattr(routes, "choose_routes", lambda *_: forced)
    if name == "lanczos":
        monkeypatch.setattr(
            eigen, "affordable_steps", lambda op, M: op.shape[1] - 1 if op.shape[1] > M + 3 else 0
        )
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 4))
    y = X @ [1, 2, 3, 4] + rng.normal(size=30)
    if wide:
        X = np.c_[X, rng.normal(size=(30, 41))]
    splitter = LeaveOneOut() if name in ("secular", "chosen") else KFold(7)
    return SimpleNamespace(
        name=name, wide=wide, X=X, y=y, scale=name != "secular", splits=list(splitter.split(X))
    )
