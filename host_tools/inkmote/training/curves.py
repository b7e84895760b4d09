"""Plots a model's training history."""

import io

from matplotlib.figure import Figure


def plot_curves(history: list[dict[str, float]], error: str) -> bytes:
    figure = Figure((9, 3.2), layout="constrained")
    for position, (key, title) in enumerate(
        {"loss": "loss", "cer": f"validation {error} (%)"}.items(), 1
    ):
        axes = figure.add_subplot(1, 2, position, title=title, xlabel="minutes")
        values = [point[key] for point in history]
        axes.plot([point["minutes"] for point in history], values, marker=".")
        axes.set_yscale("log" if min(values) > 0 else "linear")
        axes.grid(which="both", alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=80, metadata={"Software": None})
    return picture.getvalue()
