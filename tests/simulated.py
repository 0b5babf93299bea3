"""Small data sets with a known truth, and how a fitted model fares on new rows."""

import numpy as np
from scipy.signal import lfilter

NEW_ROWS = 300


def generators(count, first=7000):
    return [np.random.default_rng(seed) for seed in range(first, first + count)]


def series(rng, n, count, coefficient):
    """Independent AR(1) columns."""
    return lfilter([1], [1, -coefficient], rng.normal(size=(n + 100, count)), axis=0)[100:]


def replicated_noise(rng, sizes, N, noise=0.02):
    """Specimens with so many rows each and an unrelated y; their labels; then new specimens."""
    specimen = np.repeat(np.arange(len(sizes)), sizes)
    X = rng.normal(size=(len(sizes), N))[specimen] + noise * rng.normal(size=(len(specimen), N))
    y = rng.normal(size=len(sizes))[specimen]
    return X, y, specimen, rng.normal(size=(NEW_ROWS, N)), rng.normal(size=NEW_ROWS)


def spectra(rng, n, N=70):
    """Steep, heavy-tailed features, and a response that is not quite linear in them."""
    shapes = np.cos(np.outer(np.arange(25), np.linspace(0, np.pi, N))) * 0.7 ** np.arange(25)[:, None]
    amounts = rng.normal(size=(n, 25)) * np.exp(0.45 * rng.normal(size=(n, 1)))
    y = amounts[:, :6].sum(axis=1) + 0.25 * amounts[:, 0] * amounts[:, 1] + 0.2 * rng.normal(size=n)
    return amounts @ shapes + 1e-4 * rng.normal(size=(n, N)), y


def chosen_error(model):
    return model.cv_rmse_[model.n_components_]


def new_error(model, X, y, M=None):
    return np.sqrt(np.mean((y - model.predict(X, M)) ** 2))


def covered(model, X, y):
    lower, upper = model.predict_interval(X)
    return (lower <= y) & (y <= upper)


def alarms(model, X):
    return model.diagnose(X, contributions=False).outlier.mean()
