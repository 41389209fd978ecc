"""Reads the settings of a stored run under today's names, so that its folder is still found and reused."""

from typing import Any

from autodv_exp.runner.config import Config, as_list, merged

MODULES = {
    "autodv_exp.data.module": "autodv_exp.paper.data.module",
    "autodv_exp.training.callbacks": "autodv_exp.paper.callbacks",
    "autodv_exp.training.logging": "autodv_exp.runner.logging",
    "autodv_exp.training.losses": "autodv_exp.paper.losses",
    "autodv_exp.training.module": "autodv_exp.paper.module",
}
STAGES = {"sketch": "landmarks", "sketch_classes": "landmarks"}
UNUSED_STAGES = ("sketch_plain", "growth", "growth_classes", "growth_plain", "refinement")
BY_STAGE = {
    "autodv_exp.pretraining.module.LayoutModule": ("epochs", "learning_rates"),
    "autodv_exp.pretraining.data.Cases": ("rows",),
}
PAPER = "autodv_exp.paper"


def migrated(stored: Config) -> Config:
    """The content of a run's config.yaml, as the settings that would train the same weights today."""
    settings = _with_present_names(stored)
    return merged(settings, {"model.schedule": f"{PAPER}.schedules.Constant"}) if _lacked_decay(settings) else settings


def _lacked_decay(stored: Config) -> bool:
    """Before `model.schedule`, λ(t) stayed at 1 unless FarWeightDecay was among the callbacks. Eq. 7 has no λ."""
    settings = merged({}, stored)
    model, callbacks = settings["model"], as_list(settings["trainer"]["callbacks"])
    if model["class_path"] != f"{PAPER}.module.PaperModule" or "schedule" in model:
        return False
    decayed = any(callback["class_path"] == f"{PAPER}.callbacks.FarWeightDecay" for callback in callbacks)
    return not decayed and bool(model["loss"] or (settings["data"]["teacher"] or {}).get("method") == "umap")


def _with_present_names(stored: Any) -> Any:
    if isinstance(stored, list):
        return [_with_present_names(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    settings = {key: _with_present_names(value) for key, value in stored.items()}
    if isinstance(settings.get("class_path"), str):
        module, _, name = settings["class_path"].rpartition(".")
        settings["class_path"] = f"{MODULES.get(module, module)}.{name}"
        arguments = settings.get("init_args", {})
        for key in arguments.keys() & BY_STAGE.get(settings["class_path"], ()):
            arguments[key] = _renamed(arguments[key])
    return settings


def _renamed(by_stage: dict[str, Any]) -> dict[str, Any]:
    """Where a run has a stage under both names, it was trained with the value of the earlier one."""
    present = {stage: value for stage, value in by_stage.items() if stage not in (*STAGES, *UNUSED_STAGES)}
    return present | {new: by_stage[old] for old, new in STAGES.items() if old in by_stage}
