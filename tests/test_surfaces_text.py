"""Text that a photo already holds, found by the real detector."""

import pickle
import sys

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont

import synthgen
from synthgen.errors import SynthgenError
from synthgen.photos import BUNDLED, find_photos, load_photo
from synthgen.run.preparation import prepare
from synthgen.surfaces.analyze import analyze_photos, load_surfaces
from synthgen.surfaces.camera import resampled, size_of
from synthgen.surfaces.existing_text import find_texts
from synthgen.surfaces.ppocr import PPOCR, choose_providers
from tests.rooms import render_room


@pytest.fixture(scope="module")
def ocr():
    return PPOCR(threads=1)


def write(photo, text, centre, size, degrees=0):
    """Paints dark text on `photo`, and returns where its ink is."""
    layer = Image.new("L", size_of(photo))
    ImageDraw.Draw(layer).text(centre, text, 255, ImageFont.load_default(size), "mm")
    alpha = np.asarray(layer.rotate(degrees, Image.Resampling.BICUBIC, center=centre)) / 255
    photo[:] = photo * (1 - 0.85 * alpha[..., None])
    return alpha > 0.3


def covered(texts, size):
    mask = np.zeros(size[::-1], np.uint8)
    for quad in texts:
        cv2.fillPoly(mask, [(quad * size).astype(np.int32)], 1)
    return mask > 0


def test_a_photos_own_text_is_covered_and_not_written_over(tmp_path, capfd):
    room = render_room()
    ink = write(room.photo, "Bakery", (200, 120), 60)
    ink |= write(room.photo, "open every day", (180, 230), 15)
    ink |= write(room.photo, "Platform 12", (480, 200), 30, degrees=25)
    settings = room.write(tmp_path)
    photos = find_photos([tmp_path / "photos"])
    surfaces = load_surfaces(analyze_photos(photos, settings)[0])

    ignored = covered(surfaces.texts, size_of(ink))
    assert ignored[ink].all()
    assert ignored.mean() < 0.15
    assert all(cv2.contourArea(quad, oriented=True) > 0 for quad in surfaces.texts)  # clockwise
    regions = resampled(surfaces.regions, size_of(ink)) > 0
    assert not regions[cv2.dilate(ignored.view(np.uint8), np.ones((7, 7))) > 0].any()
    assert regions.mean() > 0.5
    assert "onnx" not in capfd.readouterr().err.lower()

    off = settings.model_copy(update={"existing_text": False})
    surfaces = load_surfaces(analyze_photos(photos, off)[0])
    assert surfaces.texts.shape == (0, 4, 2)
    assert resampled(surfaces.regions, size_of(ink))[ink].any()


def test_text_cut_by_the_frame_stays_inside_it(ocr):
    photo = render_room(size=(320, 160)).photo
    ink = write(photo, "MARKET STREET", (110, 14), 36)
    texts = find_texts(photo, ocr)
    assert covered(texts, size_of(ink))[ink].all()
    assert texts.min() == 0
    assert texts.max() <= 1


@pytest.mark.parametrize("name", ["coffee", "city_90"])
def test_a_cup_or_a_building_is_not_a_letter(name, ocr):
    image = load_photo(find_photos([BUNDLED / f"scenes/{name}.jpg"])[0])
    assert ocr.text_chances(image).mean() > 0.005, "the detector alone is no longer fooled"
    assert covered(find_texts(image, ocr), size_of(image)).mean() < 0.03


@pytest.mark.parametrize("size", [(900, 1), (5, 700)])
def test_a_sliver_holds_no_text(size, ocr):
    assert find_texts(np.full((*size[::-1], 3), 128, np.uint8), ocr).shape == (0, 4, 2)


def test_crops_are_told_of_a_photos_text_when_they_ask(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    photo = render_room(size=(400, 160)).photo
    ink = write(photo, "Bakery", (100, 50), 40)
    (tmp_path / "photos").mkdir()
    Image.fromarray(photo[::-1]).save(tmp_path / "photos/a.png")
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(photo)).save(tmp_path / "photos/b.jpg", exif=turned)
    settings = {"backgrounds": tmp_path / "photos"}
    job = prepare("words", synthgen.load_recipe(overrides=settings), 0)
    texts = pickle.loads(pickle.dumps(job)).own_text[1]
    assert covered(texts, size_of(ink))[ink].all() and covered(texts, size_of(ink)).mean() < 0.3
    (kept,) = tmp_path.glob("cache/own-text/*")  # The other photo has not been searched.
    for length in (0, 32):
        kept.write_bytes(kept.read_bytes()[:length])
        assert np.array_equal(job.own_text[1], texts)

    off = settings | {"surfaces.existing_text": False}
    assert not prepare("words", synthgen.load_recipe(overrides=off), 0).own_text[1].size
    synthgen.words(tmp_path / "out", 1, settings=off)
    with pytest.raises(SynthgenError, match="existing_text = False, not True"):
        synthgen.words(tmp_path / "out", 2, settings=settings)


def test_only_the_search_of_new_photos_needs_an_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    bundled = prepare("words", synthgen.load_recipe(), 0)
    assert [texts.shape for texts in bundled.own_text] == [(0, 4, 2)] * len(bundled.photos)
    render_room(size=(64, 48)).write(tmp_path)
    settings = {"backgrounds": tmp_path / "photos"}
    with pytest.raises(SynthgenError, match=r"surfaces\.existing_text=false.*\[photos\]"):
        synthgen.words(tmp_path / "out", 1, settings=settings)
    synthgen.words(tmp_path / "out", 1, settings=settings | {"surfaces.existing_text": False})


def test_the_search_is_on_cuda_only_if_it_is_the_device_and_onnxruntime_has_it():
    cpu, cuda = "CPUExecutionProvider", "CUDAExecutionProvider"
    for device, number in (("cuda", "0"), ("cuda:2", "2")):
        (first, options), last = choose_providers(device, [cuda, cpu])
        assert (first, options["device_id"], last) == (cuda, number, cpu)
    assert choose_providers("cuda", [cpu]) == choose_providers("cpu", [cuda, cpu]) == [cpu]
