"""What an image shows: its colours, and its objects as words."""

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForObjectDetection

from moodtide.errors import MoodtideError
from moodtide.studies.transformer import DEVICE, half_precision, pretrained

BINS = 16
CHANNELS = "red", "green", "blue", "hue", "saturation", "value"
_DETECTOR = "facebook/detr-resnet-50"  # trained on COCO's 80 objects
_SIZE_PIXELS = {"shortest_edge": 320, "longest_edge": 480}
_CONFIDENCE_MIN = 0.7


def open_images(data: Path, names: Iterable[str]) -> Iterator[Image.Image]:
    """From the data's zip, or from beside its file."""
    folder = zipfile.Path(data) if data.suffix.lower() == ".zip" else data.parent
    for name in names:
        try:
            with (folder / name).open("rb") as file:
                yield Image.open(file).convert("RGB")
        except (OSError, Image.DecompressionBombError) as error:
            raise MoodtideError(f"{data}: the image {name} cannot be read: {error}") from error


def histograms(image: Image.Image) -> NDArray[np.float32]:
    """The share of pixels in each of `BINS` bins, for each of `CHANNELS` in turn."""
    counts = np.array([*image.histogram(), *image.convert("HSV").histogram()], np.float32)
    return np.asarray(
        counts.reshape(len(CHANNELS) * BINS, -1).sum(1) / (image.width * image.height)
    )


def object_words(images: Iterable[Image.Image]) -> Iterator[str]:
    processor = pretrained(AutoImageProcessor, _DETECTOR, size=_SIZE_PIXELS)
    detector = pretrained(AutoModelForObjectDetection, _DETECTOR).to(DEVICE).eval()
    with torch.no_grad(), half_precision():
        for image in images:
            logits = detector(**processor(image, return_tensors="pt").to(DEVICE)).logits[0]
            confidence = logits.float().softmax(-1)[:, :-1].amax(0)  # the last class is no object
            found = torch.nonzero(confidence >= _CONFIDENCE_MIN).flatten().tolist()
            yield ", ".join(detector.config.id2label[number] for number in found)
