"""The image encoder, on tiny models with random weights."""

import shutil
import struct
import zlib

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import zoo
from autodv_exp.cli.main import main
from autodv_exp.prepare import images as encoder

IMAGES = np.random.default_rng(0).integers(256, size=(5, 8, 8), dtype=np.uint8)
LAYERS = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    import transformers

    vision = LAYERS | {"image_size": 8, "patch_size": 4}
    folders = {}
    for name, config in {
        "clip": transformers.CLIPConfig(text_config=LAYERS, vision_config=vision, projection_dim=6),
        "dinov2": transformers.Dinov2Config(**vision),
    }.items():
        folders[name] = str(tmp_path_factory.mktemp(name))
        transformers.AutoModel.from_config(config).save_pretrained(folders[name])
        transformers.CLIPImageProcessorPil(size={"shortest_edge": 8}, crop_size=8).save_pretrained(folders[name])
    return folders


@pytest.fixture
def data(tmp_path):
    (tmp_path / "images").mkdir()
    np.savez(tmp_path / "images/mnist.npz", images=IMAGES, labels=[0, 1, 0, 1, 1], class_names=["zero", "one"])
    return tmp_path


@pytest.mark.parametrize(("model", "width"), [("clip", 6), ("dinov2", 8)])
def test_clip_gives_its_projection_and_another_model_its_pooled_output(models, data, model, width):
    dataset = zoo.load("mnist", data=data, encoder=models[model])
    assert dataset.X.shape == (5, width)
    assert len(np.unique(dataset.X, axis=0)) == 5
    assert f"{models[model]} features (a stand-in" in dataset.origin


def test_an_image_gives_one_row_however_it_is_stored(models, tmp_path):
    grey = IMAGES[0].copy()
    grey[0, :2] = 0, 255
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(np.rot90(grey)).save(tmp_path / "turned.png", exif=turned)
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(grey).convert("RGBA").save(tmp_path / "alpha.png")
    Image.fromarray(grey.astype(np.uint16) * 16).save(tmp_path / "12 bits.tif")
    Image.fromarray(grey.astype(np.float32) / 255).save(tmp_path / "floats.tif")
    rows = encoder.encode([grey, np.dstack([grey] * 3), *tmp_path.glob("*.*")], models["dinov2"])
    np.testing.assert_allclose(rows, np.tile(rows[0], (7, 1)), atol=1e-5)


def test_features_come_from_trained_weights_only(models, tmp_path):
    import transformers

    config = transformers.ViTConfig(**LAYERS, image_size=8, patch_size=4)
    shutil.copytree(models["dinov2"], tmp_path, dirs_exist_ok=True)
    transformers.ViTForImageClassification(config).save_pretrained(tmp_path)
    first, second = (encoder._load(str(tmp_path), "cpu", False)([encoder.as_rgb(IMAGES[0])]) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    config.num_hidden_layers = 2
    config.save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="has no trained weights for"):
        encoder.encode(IMAGES, str(tmp_path))


@pytest.mark.usefixtures("own_folders")
def test_the_command_maps_and_places_images_with_the_default_encoder_from_the_hubs_cache(models, tmp_path, monkeypatch):
    """A tiny model of CLIP's architecture stands in for its weights."""
    repository, commit = tmp_path / "hub" / f"models--{encoder.CLIP.replace('/', '--')}", "1" * 40
    shutil.copytree(models["clip"], repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for number, noise in enumerate(np.random.default_rng(0).integers(60, size=(24, 9, 12, 3), dtype=np.uint8)):
        (folder := tmp_path / "photos" / ("red", "green")[number % 2]).mkdir(parents=True, exist_ok=True)
        noise[..., number % 2] += 190
        Image.fromarray(noise).save(folder / f"{number}.png")
    assert main(["embed", "photos", "--save", "photos.map"]) == 0
    (repository / "refs/main").write_text("2" * 40)
    assert main(["place", "photos.map", "photos/red", "-o", "placed.csv"]) == 0
    assert set(pd.read_csv("placed.csv")["predicted_label"]) == {"red"}


def test_a_file_that_is_no_image_is_named(models, tmp_path):
    (tmp_path / "notes.png").write_text("notes")
    with pytest.raises(ValueError, match=r"notes\.png is not a readable image"):
        encoder.encode([tmp_path / "notes.png"], models["dinov2"])


def test_a_killed_run_resumes_after_its_last_chunk(tmp_path, monkeypatch):
    seen = []

    def network(images):
        seen.append(len(images))
        if len(seen) == 2:
            raise KeyboardInterrupt
        return np.array([np.asarray(image)[0, :, 0] for image in images], np.float32)

    monkeypatch.setattr("autodv_exp.prepare.lazy_rows.CHUNK", 3)
    monkeypatch.setattr(encoder, "_load", lambda *_: network)
    with pytest.raises(KeyboardInterrupt):
        encoder.encode(IMAGES, cache=tmp_path)
    np.testing.assert_array_equal(encoder.encode(IMAGES, cache=tmp_path), IMAGES[:, 0])
    assert seen == [3, 2, 2]


def test_only_the_rows_in_use_are_encoded_and_they_equal_those_of_the_whole(models, tmp_path):
    images = np.random.default_rng(0).integers(256, size=(70, 8, 8), dtype=np.uint8)
    whole = encoder.encode(images, models["clip"])
    rows = encoder.encode_lazily(images, models["clip"], cache=tmp_path)
    for index in ([69], [40, 3, 69, 3], slice(10, 14)):
        np.testing.assert_array_equal(rows[index], whole[index])
    later = encoder.encode_lazily(images, models["clip"], cache=tmp_path)
    assert np.flatnonzero(later.done).tolist() == [3, 10, 11, 12, 13, 40, 69]
    np.testing.assert_array_equal(later, whole)


def test_consecutive_rows_that_the_first_release_cached_are_reused(tmp_path):
    folder = tmp_path / "v1-bd1b092042afefc7"
    folder.mkdir()
    np.save(folder / "0-3.npy", np.eye(5, dtype=np.float32)[:3])
    np.save(folder / "3-2.npy", np.eye(5, dtype=np.float32)[3:])
    np.testing.assert_array_equal(encoder.encode(IMAGES, cache=tmp_path), np.eye(5))


def test_stored_features_are_named_as_a_stand_in_and_never_given_for_another_encoder(data):
    (data / "features").mkdir()
    np.savez(data / "features/mnist_dinov2.npz", X=np.eye(2, dtype=np.float16), labels=[0, 1], class_names=["0", "1"])
    assert "dinov2-small features (a stand-in for CLIP" in zoo.load("mnist", data=data).origin
    with pytest.raises(zoo.DatasetNotFoundError, match="Could not load the image encoder"):
        zoo.load("mnist", data=data, encoder=str(data))


def test_a_damaged_cache_is_made_again(models, tmp_path):
    rows = encoder.encode(IMAGES, models["clip"], cache=tmp_path)
    whole = (cache := next(tmp_path.rglob("*.npz"))).read_bytes()
    for damaged in (whole.replace(rows[2].tobytes(), bytes(rows[2].nbytes)), whole[:200]):
        cache.write_bytes(damaged)
        np.testing.assert_array_equal(encoder.encode(IMAGES, models["clip"], cache=tmp_path), rows)


def test_twelve_bits_of_colour_keep_their_contrast(tmp_path):
    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    pixels = b"\0" + np.linspace(0, 4095, 4).repeat(3).astype(">u2").tobytes()  # Pillow writes no such file
    parts = chunk(b"IHDR", struct.pack(">2I5B", 4, 1, 16, 2, 0, 0, 0)) + chunk(b"IDAT", zlib.compress(pixels))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + parts + chunk(b"IEND", b""))
    assert np.asarray(encoder.as_rgb(tmp_path / "a.png"))[0, :, 0].tolist() == [0, 85, 170, 255]


def test_a_hot_pixel_does_not_darken_an_image():
    values = np.arange(4096, dtype=np.uint16).reshape(64, 64)
    values[0, 5] = 65535
    assert np.asarray(encoder.as_rgb(values)).mean() == pytest.approx(127.5, abs=1)
