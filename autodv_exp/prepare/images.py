"""Images to feature rows, by a pretrained vision model. Needs the `images` extra."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache as once
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakValueDictionary

import numpy as np

from autodv_exp._utils.gpu import encoder_device
from autodv_exp._utils.storage import cache_folder
from autodv_exp.notes import Note, Option, listing
from autodv_exp.prepare import hub
from autodv_exp.prepare.lazy_rows import LazyRows, cache_of
from autodv_exp.prepare.step import Features, Step

if TYPE_CHECKING:  # the zoo lists its sets without pandas
    from autodv_exp.files.data import Data

CLIP = "openai/clip-vit-base-patch32"
SETTINGS = "preprocessor_config.json"
BATCH = 32

Network = Callable[[list[Any]], np.ndarray]
_in_use: WeakValueDictionary[tuple[str, str | None], Network] = WeakValueDictionary()


@dataclass(frozen=True)
class ImageEncoder(Step):
    """A row of features for each image. Rows that come as vectors already pass as they are."""

    encoder: str  # with its revision
    stretch: bool = True  # see `as_rgb`

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        return cls(hub.pinned(data.options.encoder or CLIP, SETTINGS, lambda model: _load(model, None, True)))

    def apply(self, data: Data, features: Features) -> Features:
        if not data.images:
            return features
        stamps = repr([(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in data.images])
        cache = cache_folder() / "images" / hashlib.sha256(stamps.encode()).hexdigest()[:16]
        encoder = hub.relocated(self.encoder, data.options.encoder)
        X = encode(data.images, encoder, download=True, cache=cache, stretch=self.stretch)
        text = f"{len(X):,} images, encoded by {hub.split(encoder)[0]}"
        return features.then(X, [Note("features", text, Option("encoder"))])


def describe(encoder: str) -> str:
    """The encoder's name for a caption."""
    return "CLIP ViT-B/32 features" if encoder == CLIP else f"{encoder} features (a stand-in for CLIP ViT-B/32)"


def encode(images: Any, encoder: str = CLIP, **settings: Any) -> np.ndarray:
    """A float32 row for each image, all at once. The `settings` are those of `encode_lazily`."""
    return encode_lazily(images, encoder, **settings)[:]


def encode_lazily(
    images: Any,
    encoder: str = CLIP,
    *,
    device: str | None = None,
    download: bool = False,
    cache: Path | None = None,
    stretch: bool = True,
) -> LazyRows:
    """A float32 row for each image: CLIP's image embedding, or another model's pooled output.

    An image is encoded when its row is first used. The order of use changes no row.

    Args:
        images: A sequence of file paths, PIL images, or uint8 arrays (height x width, or height x width x 3).
        encoder: A model's name on the Hugging Face Hub, or a folder that holds one.
        device: A torch device; by default a GPU if there is one that works.
        download: Whether the model may be downloaded.
        cache: A folder for these very images, where finished rows are kept so that a killed run resumes.
        stretch: As for `as_rgb`.
    """
    if len(images) == 0:
        raise ValueError("There are no images to encode.")

    @once  # not loaded at all if every row is cached, and shared by the sets that use it at the same time
    def network() -> Network:
        key = hub.fingerprint(encoder), device
        return _in_use.get(key) or _in_use.setdefault(key, _load(encoder, device, download))

    def compute(positions: np.ndarray) -> np.ndarray:
        return network()([as_rgb(images[position], stretch) for position in positions])

    return LazyRows(len(images), compute, cache_of(cache, encoder), batch=BATCH, unit="image")


def _load(encoder: str, device: str | None, download: bool) -> Network:
    from transformers import AutoModel  # first, so that a missing extra is told by its own package
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    # isort: split
    import torch

    def loader(name: str, **where: Any) -> tuple[Any, Any, dict[str, Any]]:
        processor = AutoImageProcessor.from_pretrained(name, backend="pil", **where)
        return processor, *AutoModel.from_pretrained(name, weights_only=True, output_loading_info=True, **where)

    try:
        processor, model, report = hub.load(encoder, SETTINGS, loader, download=download)
    except hub.ModelNotFoundError as error:
        raise hub.ModelNotFoundError(
            f"Could not load the image encoder {error}, or give another model or its folder "
            f"as the encoder, such as {Option('encoder', 'facebook/dinov2-small')}"
        ) from error
    # transformers fills the layers that a checkpoint lacks at random. A classifier's has no pooler.
    if untrained := [name for name in report["missing_keys"] if not name.startswith("pooler.")]:
        raise ValueError(f"{encoder} has no trained weights for {listing(sorted(untrained), 3)}. Name another encoder.")
    model = model.to(device or encoder_device() or "cpu").float().eval()
    forward = getattr(model, "get_image_features", model)

    @torch.inference_mode()
    def run(images: list[Any]) -> np.ndarray:
        pixels = processor(images=images, return_tensors="pt")["pixel_values"]
        pixels = pixels[torch.arange(BATCH) % len(images)]  # a short batch rounds differently, so it is filled up
        output = forward(pixel_values=pixels.to(model.device))
        # Without a trained pooler, the first token stands for the image, as it does for the classifier.
        pooled = output.last_hidden_state[:, 0] if report["missing_keys"] else getattr(output, "pooler_output", None)
        if pooled is None:
            raise ValueError(f"{encoder} gives no pooled output. Name another encoder.")
        return pooled[: len(images)].flatten(1).cpu().numpy()

    return run


def as_rgb(image: Any, stretch: bool = True) -> Any:
    """A file path, PIL image or array as an upright RGB image.

    One of more than 8 bits is stretched from its darkest to its brightest value: cameras fill 12 of 16 bits, and floats
    have no set range. Without `stretch` it keeps its top 8 bits, as for the maps of formats 1 and 2.
    """
    from PIL import Image, ImageOps

    if isinstance(image, str | Path):
        try:
            with Image.open(image) as opened:
                deep_colour = stretch and "RGB;16" in str(opened.tile)  # of which Pillow keeps the top 8 bits
                image = as_rgb(ImageOps.exif_transpose(opened), stretch)
                return ImageOps.autocontrast(image, preserve_tone=True) if deep_colour else image
        except (OSError, Image.DecompressionBombError) as error:
            raise ValueError(f"{image} is not a readable image: {error}") from error
    if isinstance(image, np.ndarray):
        image = Image.fromarray(image)
    if stretch and image.mode[0] in "IF":
        values = np.ma.masked_invalid(np.asarray(image, np.float64))
        low, high = _range_of(values.compressed())
        image = Image.fromarray((255 * (values - low) / (high - low)).filled(0).clip(0, 255).round().astype(np.uint8))
    elif image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:  # as a viewer shows it, not the colours hidden under the transparent part
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _range_of(values: np.ndarray) -> tuple[float, float]:
    """From the darkest to the brightest value, but for hot and dead pixels: a few that lie far beyond all others."""
    if not values.size or not np.ptp(values):
        return 0, np.inf
    low, high = np.quantile(values, [0.001, 0.999])
    usual = values[(values >= 2 * low - high) & (values <= 2 * high - low)] if low < high else values
    return usual.min(), usual.max()
