"""Checks a config as LightningCLI does and fills in its defaults, without building or seeding anything."""

import re
from argparse import ArgumentError
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import yaml
from jsonargparse import Namespace
from lightning import LightningDataModule, LightningModule, Trainer
from lightning.pytorch.cli import LightningArgumentParser
from lightning.pytorch.utilities.exceptions import MisconfigurationException

from autodv_exp.runner.config import Config, with_init_args


def completed(config: Config) -> Config:
    """Every setting, with the defaults filled in and each class under its present name."""
    return yaml.safe_load(_parser().dump(_parsed(config), skip_unset=False))


def build_datamodule(config: Config) -> Any:
    with short_errors():
        return _parser().instantiate(Namespace(data=_parsed(config).data)).data


def _parsed(config: Config) -> Namespace:
    with short_errors():
        return _parser().parse_object(with_init_args(config))


@cache
def _parser() -> LightningArgumentParser:
    parser = LightningArgumentParser(exit_on_error=False)
    parser.add_argument("--seed_everything", type=int)
    parser.add_lightning_class_args(Trainer, "trainer")
    parser.add_lightning_class_args(LightningModule, "model", subclass_mode=True)
    parser.add_lightning_class_args(LightningDataModule, "data", subclass_mode=True)
    return parser


@contextmanager
def short_errors() -> Iterator[None]:
    """For settings that fail in the parser, or in a constructor, such as a GPU that this machine lacks."""
    try:
        yield
    except (ArgumentError, ValueError, MisconfigurationException) as error:
        raise ValueError(_cause(error)) from error


def _cause(error: Exception) -> str:
    """The key and the innermost fault. jsonargparse repeats the whole value at every level around them."""
    message = " ".join(str(error).split())
    *outer, fault = re.split(r'Parser key "([^"]+)": ', message.partition(" - Expected a <class 'NoneType'>")[0])
    fault = fault.rpartition("Errors: - ")[2].partition(" Given value")[0].replace("typing.Literal", "value in ")
    key = ".".join(outer[1::2])
    return f"{key}: " * bool(key) + f"{fault.rstrip('.!')}."
