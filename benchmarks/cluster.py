"""One fit on data several times larger than all the workers' memory."""

import time
from collections.abc import Iterator

import dask.array as da
import numpy as np
from distributed import Client

from pcr_notes import PCRCV

from .measure import Row

WORKERS, LIMIT_MIB, ROWS, FEATURES, CHUNK = 2, 600, 4_000_000, 200, 20_000


def cluster() -> Iterator[Row]:
    slopes = 1 / np.arange(1.0, FEATURES + 1)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=WORKERS, memory_limit=f"{LIMIT_MIB}MiB", **options):
        X = da.random.default_rng(0).random((ROWS, FEATURES), chunks=(CHUNK, FEATURES))
        y = (X @ slopes + da.random.default_rng(1).normal(size=ROWS, chunks=CHUNK)).persist()
        y.sum().compute()
        start = time.perf_counter()
        model = PCRCV().fit(X, y)
        elapsed = time.perf_counter() - start
    np.testing.assert_allclose(model.coef_, slopes, atol=6 * np.sqrt(12 / ROWS))
    size = f"{X.nbytes / 2**30:.1f} GiB, on {WORKERS} workers with {WORKERS * LIMIT_MIB / 1024:.1f} GiB in all"
    yield {"case": f"{ROWS:,} x {FEATURES}, M all, 10-fold: {size}", "ours": elapsed}
