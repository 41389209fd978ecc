"""Images to feature rows, by a pretrained vision model. Needs the `images` extra."""

import hashlib
import tempfile
from collections.abc import Callable
from functools import cache as once
from pathlib import Path
from typing import Any

import numpy as np

from zoo.sources import DatasetError, DatasetNotFoundError

CLIP = "openai/clip-vit-base-patch32"
FORMAT_VERSION = 1
BATCH = 32
CHUNK = 512
"""Images between two saves to the cache."""


def describe(encoder: str) -> str:
    """The encoder's name for a caption."""
    return "CLIP ViT-B/32 features" if encoder == CLIP else f"{encoder} features (a stand-in for CLIP ViT-B/32)"


def encode(
    images: Any, encoder: str = CLIP, *, device: str | None = None, download: bool = False, cache: Path | None = None
) -> np.ndarray:
    """Returns a float32 row for each image: CLIP's image embedding, or another model's pooled output.

    Args:
        images: A sequence of file paths, PIL images, or uint8 arrays (height x width, or height x width x 3).
        encoder: A model's name on the Hugging Face Hub, or a folder that holds one.
        device: A torch device; by default a GPU if there is one.
        download: Whether the model may be downloaded.
        cache: A folder for these very images, where finished rows are kept so that a killed run resumes.
    """
    from tqdm.auto import tqdm

    if len(images) == 0:
        raise DatasetError("There are no images to encode.")
    network = once(lambda: _load(encoder, device, download))  # not loaded at all if every chunk is cached
    folder = cache and cache / f"v{FORMAT_VERSION}-{_fingerprint(encoder)}"
    chunks = []
    with tqdm(total=len(images), desc="Encoding images", unit="image", disable=None, leave=False) as progress:
        for start in range(0, len(images), CHUNK):
            chunk = images[start : start + CHUNK]
            path = folder and folder / f"{start}-{len(chunk)}.npy"
            if path and path.exists():
                chunks.append(np.load(path, allow_pickle=False))
                progress.update(len(chunk))
                continue
            batches = []
            for first in range(0, len(chunk), BATCH):
                batches.append(network()([_rgb(image) for image in chunk[first : first + BATCH]]))
                progress.update(len(batches[-1]))
            chunks.append(np.concatenate(batches))
            if path:
                _save(path, chunks[-1])
    return np.concatenate(chunks)


def _load(encoder: str, device: str | None, download: bool) -> Callable[[list[Any]], np.ndarray]:
    from transformers import AutoModel  # first, so that a missing extra is told by its own package
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    # isort: split
    import torch

    try:
        processor = AutoImageProcessor.from_pretrained(encoder, local_files_only=not download, backend="pil")
        model = AutoModel.from_pretrained(encoder, local_files_only=not download, weights_only=True)
    except (OSError, ValueError) as error:
        way_out = "Check the name and the connection" if download else "Allow its download"
        raise DatasetNotFoundError(
            f"Could not load the image encoder {encoder}. {way_out}, or give another model or its folder "
            "as the encoder, such as: autodv embed FOLDER --encoder facebook/dinov2-small"
        ) from error
    model = model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")).float().eval()
    forward = getattr(model, "get_image_features", model)

    @torch.inference_mode()
    def run(images: list[Any]) -> np.ndarray:
        pixels = processor(images=images, return_tensors="pt")["pixel_values"]
        pooled = getattr(forward(pixel_values=pixels.to(model.device)), "pooler_output", None)
        if pooled is None:
            raise DatasetError(f"{encoder} gives no pooled output. Name another encoder.")
        return pooled.flatten(1).cpu().numpy()

    return run


def _rgb(image: Any) -> Any:
    from PIL import Image, ImageOps

    if isinstance(image, str | Path):
        try:
            with Image.open(image) as opened:
                return _rgb(ImageOps.exif_transpose(opened))
        except (OSError, Image.DecompressionBombError) as error:
            raise DatasetError(f"{image} is not a readable image: {error}") from error
    if isinstance(image, np.ndarray):
        image = Image.fromarray(image)
    if image.mode.startswith("I;16"):  # PIL would clip all above 255 to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:  # as a viewer shows it, not the colours hidden under the transparent part
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _fingerprint(encoder: str) -> str:
    """Of a model's name and, for a folder, of its files' sizes and times."""
    files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in Path(encoder).glob("*"))
    return hashlib.sha256(repr((encoder, files)).encode()).hexdigest()[:16]


def _save(path: Path, rows: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        np.save(Path(folder) / path.name, rows)
        (Path(folder) / path.name).replace(path)
