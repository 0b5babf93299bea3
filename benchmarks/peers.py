"""Other ways to get held-out predictions at every M.

Each peer does its one-off work when called, and returns a function from one fold to its
predictions, of shape (rows, M, responses).
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.linalg
from cvmatrix.cvmatrix import CVMatrix
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pcr_notes.base.checks import Array, Index

Fold = Callable[[Index, Index], Array]


def _running(scores: Array, gamma: Array, level: Array) -> Array:
    return level + np.cumsum(scores[:, :, None] * gamma, axis=1)


def svd_per_fold(X: Array, Y: Array, w: Array | None, M: int, scale: bool) -> Fold:
    def fold(train: Index, test: Index) -> Array:
        A, weights = X[train], None if w is None else w[train]
        mean, level = np.average(A, 0, weights), np.average(Y[train], 0, weights)
        A -= mean
        sd, B = np.sqrt(np.average(A**2, 0, weights)) if scale else 1.0, Y[train] - level
        A /= sd
        if weights is not None:
            A, B = A * np.sqrt(weights)[:, None], B * np.sqrt(weights)[:, None]
        U, d, Vt = np.linalg.svd(A, full_matrices=False)
        return _running((X[test] - mean) / sd @ Vt[:M].T, U[:, :M].T @ B / d[:M, None], level)

    return fold


def sklearn_pca(X: Array, Y: Array, w: Array | None, M: int, scale: bool) -> Fold:
    def fold(train: Index, test: Index) -> Array:
        steps = make_pipeline(StandardScaler(with_std=scale), PCA(M, random_state=0))
        Z, level = steps.fit_transform(X[train]), Y[train].mean(axis=0)
        return _running(
            steps.transform(X[test]), Z.T @ (Y[train] - level) / (Z**2).sum(axis=0)[:, None], level
        )

    return fold


def cvmatrix_eigh(X: Array, Y: Array, w: Array | None, M: int, scale: bool) -> Fold:
    products, N = CVMatrix(scale_X=scale, scale_Y=False, copy=False), X.shape[1]
    products.fit(X, Y, w)

    def fold(train: Index, test: Index) -> Array:
        (XTX, XTY), (mean, sd, level, _) = products.training_XTX_XTY(test)
        if max(500, 8 * M) <= N:  # where the partial solver is the faster one
            values, V = scipy.linalg.eigh(XTX, subset_by_index=(N - M, N - 1), check_finite=False)
        else:
            values, V = np.linalg.eigh(XTX)
        values, V = values[: -M - 1 : -1], np.ascontiguousarray(V[:, : -M - 1 : -1])
        return _running((X[test] - mean) / (sd if scale else 1) @ V, V.T @ XTY / values[:, None], level)

    return fold


def grid_search(X: Array, Y: Array, counts: list[int], scale: bool, train: Index, test: Index) -> None:
    steps = make_pipeline(StandardScaler(with_std=scale), PCA(random_state=0), LinearRegression())
    grid = {"pca__n_components": counts}
    GridSearchCV(steps, grid, cv=[(train, test)], scoring="neg_mean_squared_error", refit=False).fit(
        X, Y
    )


R_SCRIPT = """
suppressMessages(library(pls)); a <- commandArgs(TRUE); n <- as.integer(a[2]); N <- as.integer(a[3])
Z <- matrix(readBin(a[1], "double", n * (N + 1)), n, byrow = TRUE); test <- seq_len(as.integer(a[4]))
fold <- function() {
  X <- Z[-test, 1:N]; new <- Z[test, 1:N, drop = FALSE]
  if (a[6] == "True") {
    sd <- sqrt(colSums((X - rep(colMeans(X), each = nrow(X)))^2) / (nrow(X) - 1))
    X <- X / rep(sd, each = nrow(X)); new <- new / rep(sd, each = nrow(new))
  }
  fit <- svdpc.fit(X, Z[-test, N + 1, drop = FALSE], as.integer(a[5]), stripped = TRUE)
  (new - rep(fit$Xmeans, each = nrow(new))) %*% fit$coefficients[, 1, ] + fit$Ymeans
}
best <- min(replicate(3, {start <- Sys.time(); out <<- fold(); as.numeric(Sys.time() - start, units = "secs")}))
writeBin(c(best, t(out)), a[1])
"""


def r_pls(
    X: Array, Y: Array, M: int, scale: bool, train: Index, test: Index
) -> tuple[float, Array] | None:
    """Seconds and predictions for one fold of R's pls, or None where R or pls is not installed."""
    probe = ["Rscript", "-e", "library(pls)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        return None
    with tempfile.TemporaryDirectory() as folder:
        script, values = Path(folder, "fold.R"), Path(folder, "values")
        script.write_text(R_SCRIPT)
        np.c_[X, Y][np.r_[test, train]].tofile(values)
        command = ["Rscript", *map(str, (script, values, *X.shape, len(test), M, scale))]
        subprocess.run(command, check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
        out = np.fromfile(values)
    return float(out[0]), out[1:].reshape(len(test), M, 1)
