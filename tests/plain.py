"""PCR by its definition, sharing no code with the package."""

import numpy as np


def refit(X, y, scale=True, w=None, cutoff=1e-12):
    """Means of X and y, and slopes of shape (rank + 1, features, responses)."""
    X, Y = np.asarray(X, float), np.asarray(y, float).reshape(len(X), -1)
    w = np.ones(len(X)) if w is None else np.asarray(w, float)
    X, Y, w = X[w > 0], Y[w > 0], w[w > 0]
    x_mean, y_mean = np.average(X, axis=0, weights=w), np.average(Y, axis=0, weights=w)
    varies = np.ptp(X, axis=0) > 0
    A = (X - x_mean) * varies
    A -= np.average(A, axis=0, weights=w)
    sd = (
        np.where(varies, np.sqrt(np.average(A**2, axis=0, weights=w)), 1)
        if scale
        else np.ones(X.shape[1])
    )
    U, d, Vt = np.linalg.svd(A / sd * np.sqrt(w)[:, None], full_matrices=False)
    Vt = Vt * varies  # a constant column gets exactly no coefficient
    slopes = [np.zeros((X.shape[1], Y.shape[1]))]
    for j in range(np.sum(d > cutoff * d[0])):
        slopes.append(slopes[-1] + np.outer(Vt[j] / sd, (U[:, j] * np.sqrt(w)) @ (Y - y_mean)) / d[j])
    return x_mean, y_mean, np.array(slopes)


def residuals(X, y, splits, scale=True, w=None, cutoff=1e-12):
    """Held-out rows, and their residuals of shape (rows, count + 1, responses)."""
    X, Y = np.asarray(X, float), np.asarray(y, float).reshape(len(X), -1)
    splits = [(train, test) for train, test in splits if w is None or w[test].any()]
    fits = [
        refit(X[train], Y[train], scale, None if w is None else w[train], cutoff) for train, _ in splits
    ]
    counts = np.arange(max(len(fit[2]) for fit in fits))
    errors = [
        (Y[test] - y_mean - (X[test] - x_mean) @ slopes.take(counts, axis=0, mode="clip")).swapaxes(0, 1)
        for (_, test), (x_mean, y_mean, slopes) in zip(splits, fits)
    ]
    return np.concatenate([test for _, test in splits]), np.concatenate(errors)


def curve(X, y, splits, scale=True, w=None, cutoff=1e-12):
    rows, errors = residuals(X, y, splits, scale, w, cutoff)
    rmse = np.sqrt(np.average(errors**2, axis=0, weights=None if w is None else w[rows]))
    return rmse if np.ndim(y) == 2 else rmse[:, 0]
