"""The one training loop."""

import logging
import random
import sys
import warnings
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import Callback, EarlyStopping, TQDMProgressBar
from lightning.pytorch.loggers import CSVLogger
from lightning.pytorch.plugins.io import TorchCheckpointIO
from torch import Tensor
from torch.utils.data import DataLoader
from tqdm.auto import tqdm

from eig.errors import InputError
from eig.models.folder import trained_weights
from eig.nn.hub import default_device
from eig.storage import write_saved
from eig.training import processes
from eig.training.task import FitConfig, Task, chunked

logger = logging.getLogger(__name__)

CHECKPOINT = "last.ckpt"


def fit(task: Task, config: FitConfig, seed: int, folder: Path) -> None:
    """Train ``task``, and leave it with the weights of its best epoch on dev, or of its last.

    ``folder`` gets a checkpoint after each epoch. Called again, training goes on from it to the same result.
    """
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    module = _Module(task, config, seed)
    checkpoint = folder / CHECKPOINT
    callbacks: list[Callback] = [
        EarlyStopping("dev_score", mode="max", patience=config.patience, check_on_train_epoch_end=True),
        _Checkpoint(checkpoint),
    ]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        trainer = lightning.Trainer(
            accelerator=default_device(config.accelerator).type,
            devices=processes.count_here(),
            num_nodes=processes.count() // processes.count_here(),
            strategy="ddp_find_unused_parameters_true" if processes.count() > 1 else "auto",
            use_distributed_sampler=False,
            precision=config.precision,
            max_epochs=config.epochs,
            gradient_clip_val=config.clip or None,
            reload_dataloaders_every_n_epochs=1,
            callbacks=[*callbacks, _ErrorStreamBar()] if sys.stderr.isatty() else callbacks,
            logger=CSVLogger(folder, name="", version=""),
            plugins=[_WholeFiles()],
            enable_progress_bar=sys.stderr.isatty(),
            enable_model_summary=False,
        )
        trainer.fit(module, ckpt_path=_verified(checkpoint), weights_only=True)
    task.load_state_dict(module.best_weights, strict=False)
    task.to(trainer.strategy.root_device).eval()


def _verified(checkpoint: Path) -> Path | None:
    if not checkpoint.exists():
        return None
    if not zipfile.is_zipfile(checkpoint):
        raise InputError(f"{checkpoint}: damaged; delete it to train this part again")
    return checkpoint


def _own_share(batches: Sequence[Any]) -> list[tuple[Any, float]]:
    """This process's batch of each step, and its weight. In the last step it may have none: nothing is seen twice."""
    rank, count = processes.rank(), processes.count()
    return [(step[rank], count / len(step)) if rank < len(step) else (None, 0) for step in chunked(batches, count)]


class _Module(lightning.LightningModule):
    def __init__(self, task: Task, config: FitConfig, seed: int) -> None:
        super().__init__()
        self.task, self.config, self.seed = task.train(), config, seed
        self.strict_loading = False  # frozen weights stay out of checkpoints
        self.best_score = -torch.inf
        self.best_weights: dict[str, Tensor] = {}

    def train_dataloader(self) -> DataLoader:
        shuffler = random.Random(f"{self.seed} {self.current_epoch}")
        batches: Any = _own_share(self.task.batches(self.config.batch_size, shuffler))
        # With its own generator the loader draws nothing from the seeded one.
        return DataLoader(batches, batch_size=None, collate_fn=_as_it_is, generator=torch.Generator())

    def on_train_epoch_start(self) -> None:
        # Reseeding makes an epoch the same whether or not the run was resumed before it.
        torch.manual_seed((self.seed * 1009 + self.current_epoch) * 1009 + processes.rank())

    def training_step(self, share: tuple[Any, float]) -> Tensor:
        batch, weight = share
        loss = weight * (self.task.loss(batch) if weight else next(iter(trained_weights(self.task).values())).sum())
        self.log("loss", loss.detach(), prog_bar=True, batch_size=1)
        return loss

    def on_train_epoch_end(self) -> None:
        with torch.no_grad():  # one process scores all of dev, so each document counts once
            score = processes.once(self.task.eval().dev_score)()
        self.task.train()
        self.log("dev_score", score, prog_bar=True)
        logger.info("epoch %d: dev score %.4f", self.current_epoch + 1, score)
        if score > self.best_score or self.config.keep == "last":
            self.best_score = score
            self.best_weights = {
                name: weight.detach().cpu().clone() for name, weight in trained_weights(self.task).items()
            }

    def configure_optimizers(self) -> Any:
        config, steps = self.config, self.trainer.estimated_stepping_batches
        weights = trained_weights(self.task)
        gammas = [weights.pop(name) for name in list(weights) if name.endswith(".gamma")]
        groups: list[dict[str, Any]] = [
            {"params": list(weights.values())},
            {"params": gammas, "lr": config.learning_rate * config.edge_weight_rate},
        ]
        optimizer = torch.optim.AdamW(groups, config.learning_rate, weight_decay=config.weight_decay, fused=True)
        warmup = config.warmup * steps

        def rate(step: int) -> float:
            if step + 1 < warmup:
                return (step + 1) / warmup
            return min(1, (steps - step) / (steps - warmup)) if config.decay else 1

        return [optimizer], [{"scheduler": torch.optim.lr_scheduler.LambdaLR(optimizer, rate), "interval": "step"}]

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["state_dict"] = {
            f"task.{name}": weight.detach() for name, weight in trained_weights(self.task).items()
        }
        checkpoint["best"] = (self.best_score, self.best_weights, self.trainer.should_stop)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best_score, self.best_weights, self.trainer.should_stop = checkpoint["best"]


def _as_it_is(batch: Any) -> Any:
    return batch


class _Checkpoint(lightning.pytorch.callbacks.Checkpoint):
    """Runs after early stopping, so that a run which has stopped stays stopped."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        trainer.save_checkpoint(self.path)


class _WholeFiles(TorchCheckpointIO):
    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        write_saved(Path(path), partial(torch.save, checkpoint))


class _ErrorStreamBar(TQDMProgressBar):
    def init_train_tqdm(self) -> Any:
        return tqdm(disable=self.is_disabled, dynamic_ncols=True, leave=False, file=sys.stderr)
