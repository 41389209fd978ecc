"""Ends a fit early, so that it can be resumed."""

import time

from lightning import Callback, LightningModule, Trainer


class TimeLimit(Callback):
    """Stops after the last epoch that fits into `minutes` from now; one epoch always runs.

    Lightning's `max_time` would stop within an epoch, whose rest a resume skips, and would count earlier sittings too.
    """

    def __init__(self, minutes: float) -> None:
        if not minutes > 0:
            raise ValueError(f"The time limit must be above 0 minutes, not {minutes}.")
        self.end, self.longest_epoch, self.reached = time.monotonic() + 60 * minutes, 0.0, False

    def on_train_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.epoch_start = time.monotonic()

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        now = time.monotonic()
        self.longest_epoch = max(self.longest_epoch, now - self.epoch_start)
        steps_left = trainer.estimated_stepping_batches - trainer.global_step
        self.reached = trainer.strategy.broadcast(steps_left > 0 and now + self.longest_epoch > self.end)
        trainer.should_stop |= self.reached
