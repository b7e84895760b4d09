"""The optimizer, and its learning rate over a run."""

from inkmote.recipe import Training
from inkmote.training.backend import keras

WARM_UP_STEPS = 100
PLATEAU_CHECKS, PLATEAU_FACTOR = 2, 0.5


def make_optimizer(training: Training) -> keras.optimizers.Optimizer:
    shared = {"weight_decay": training.weight_decay, "global_clipnorm": training.clip_norm}
    if training.optimizer == "adamw":
        optimizer = keras.optimizers.AdamW(training.learning_rate, **shared)
        optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
        return optimizer
    return keras.optimizers.Muon(
        training.learning_rate,
        adam_weight_decay=0.0,
        exclude_layers=["head"],
        adam_beta_2=0.99,
        **shared,
    )


def _plateaus(checks: list[dict[str, float]]) -> int:
    """A new network reads nothing for a while, so a check also counts as a gain by its loss."""
    best, best_loss, idle, count = float("inf"), float("inf"), 0, 0
    for check in checks:
        still_mute = check["cer"] > 90 and check["loss"] < best_loss
        idle = 0 if check["cer"] < best or still_mute else idle + 1
        best, best_loss = min(best, check["cer"]), min(best_loss, check["loss"])
        if idle == PLATEAU_CHECKS:
            idle, count = 0, count + 1
    return count


def learning_rate(
    training: Training, step: int, spent_share: float, checks: list[dict[str, float]]
) -> float:
    """`step` counts from this process's start, and `checks` are this run's."""
    fall = (
        PLATEAU_FACTOR ** _plateaus(checks)
        if training.schedule == "plateau"
        else (1 - spent_share) / max(training.cooling, 1e-9)
    )
    return training.learning_rate * min(step / WARM_UP_STEPS, fall, 1)
