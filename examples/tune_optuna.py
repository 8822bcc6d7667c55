"""Starts an Optuna study from the model's best picks. Times that were measured on an H100 stand in for a GPU."""

import json
from pathlib import Path

import optuna

import roofcast as rc

SIZES = {"m": 4096, "n": 4096, "k": 4096}
CHOICES = {
    "BM": [32, 64, 128, 256],
    "BN": [32, 64, 128, 256],
    "BK": [32, 64],
    "num_warps": [4, 8],
    "num_stages": [1, 3, 4],
}
REFERENCE = Path(__file__).parents[1] / "tests/validation/development/reference"
LINES = (REFERENCE / "measured/h100-triton.jsonl").read_text().splitlines()
MEASURED = [row for row in map(json.loads, LINES) if row["problem"] == list(SIZES.values())]


def objective(trial):
    config = {name: trial.suggest_categorical(name, values) for name, values in CHOICES.items()}
    for row in MEASURED:  # With a GPU, compile and time the configuration here.
        if row["config"] == config:
            return row["seconds"]
    raise optuna.TrialPruned


space = rc.product(CHOICES, where="BM * BN < 256 * 256")
ranking = rc.sweep(rc.example("triton_matmul.toml"), "h100-sxm", space, params=SIZES)

optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
for config in ranking.best(10):
    study.enqueue_trial(config, skip_if_exists=True)
study.optimize(objective, n_trials=15)

optimum = min(row["seconds"] for row in MEASURED)
print(f"{study.best_params} reaches {optimum / study.best_value:.0%} of the best speed of {len(MEASURED)}")
