import pickle

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from synthgen.errors import SynthgenError
from synthgen.photos import BUNDLED, DEFAULT_FOCAL, find_photos, fitted, load_photo

TAG = ExifTags.Base


def quarters(size=(96, 64)):
    colours = np.array([[(200, 40, 40), (40, 160, 60)], [(50, 60, 190), (220, 210, 90)]], np.uint8)
    return Image.fromarray(colours).resize(size, Image.Resampling.NEAREST)


def shown(path):
    [photo] = find_photos([path])
    return load_photo(photo)


def assert_looks_like(pixels, image):
    expected = np.asarray(image.convert("RGB"))
    assert (pixels.shape, pixels.dtype) == (expected.shape, np.uint8)
    assert np.abs(pixels.astype(int) - expected).mean() < 4


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("a.JPG", "RGB"),
        ("grey.jpg", "L"),
        ("print.jpeg", "CMYK"),
        ("print.tif", "CMYK"),
        ("palette.png", "P"),
        ("bits.png", "1"),
        ("街角 é.webp", "RGB"),
        ("a.avif", "RGB"),
        ("a.gif", "P"),
        ("a.bmp", "RGB"),
    ],
)
def test_usual_kinds_look_as_in_a_viewer(name, mode, tmp_path):
    image = quarters().convert(mode)
    image.save(tmp_path / name)
    assert_looks_like(shown(tmp_path), image)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_tags(orientation, suffix, tmp_path):
    image = quarters()
    image.getexif()[TAG.Orientation] = orientation
    image.save(tmp_path / f"a.{suffix}", exif=image.getexif())
    upright = ImageOps.exif_transpose(image)
    assert find_photos([tmp_path])[0].size == upright.size
    assert_looks_like(shown(tmp_path), upright)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_is_over_white(mode, tmp_path):
    image = Image.new("RGBA", (40, 40), (0, 0, 0, 0))
    image.paste((0, 0, 0, 255), (0, 0, 20, 40))
    image.convert(mode).save(tmp_path / "a.png")
    pixels = shown(tmp_path)
    assert (pixels[:, :20] == 0).all()
    assert (pixels[:, 20:] == 255).all()


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bits_are_scaled(suffix, tmp_path):
    grey = quarters().convert("L")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save(tmp_path / f"a.{suffix}")
    assert_looks_like(shown(tmp_path), grey)


def test_a_colour_profile_is_applied_unless_broken(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    quarters().save(tmp_path / "swapped.png", icc_profile=swapped)
    quarters().save(tmp_path / "broken.png", icc_profile=b"nonsense")
    assert_looks_like(shown(tmp_path / "swapped.png")[..., ::-1], quarters())
    assert_looks_like(shown(tmp_path / "broken.png"), quarters())


def test_fifty_megapixels_load_the_same_with_and_without_the_copy(tmp_path, monkeypatch):
    exif = Image.Exif()
    exif[TAG.Orientation] = 6
    quarters((8700, 5800)).save(tmp_path / "big.jpg", exif=exif)
    [photo] = find_photos([tmp_path])
    pixels = load_photo(photo)
    assert photo.size == (5800, 8700)
    assert_looks_like(pixels, quarters((1280, 853)).rotate(-90, expand=True))
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "empty"))
    assert np.array_equal(load_photo(photo), pixels)


SENSOR = {TAG.ExifImageWidth: 6000, TAG.ExifImageHeight: 4000, TAG.FocalPlaneXResolution: 6350.0}


@pytest.mark.parametrize(
    ("tags", "focal"),
    [
        ({}, DEFAULT_FOCAL),
        ({TAG.FocalLengthIn35mmFilm: 0}, DEFAULT_FOCAL),
        ({TAG.FocalLength: 4.2}, DEFAULT_FOCAL),
        ({TAG.FocalLengthIn35mmFilm: 72}, 2),
        ({TAG.FocalLength: 36.0, **SENSOR}, 1.5),
    ],
)
def test_focal_length(tags, focal, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update(tags)
    quarters().save(tmp_path / "a.jpg", exif=exif)
    assert find_photos([tmp_path])[0].focal == pytest.approx(focal, 0.01)


def test_bad_files_are_named_once_and_skipped(tmp_path, caplog):
    (tmp_path / "street").mkdir()
    quarters((600, 400)).save(tmp_path / "street/good.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "street/good.jpg").read_bytes()[:2000])
    (tmp_path / "empty.png").touch()
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nowhere")
    for _ in range(2):
        caplog.clear()
        assert [photo.name for photo in find_photos([tmp_path])] == ["street/good.jpg"]
        for name in ("cut.jpg", "empty.png", "notes.txt", "gone.jpg"):
            assert caplog.text.count(name) == 1


def test_other_formats_are_not_opened_under_a_photos_name(tmp_path, caplog):
    quarters().save(tmp_path / "good.png")
    quarters().save(tmp_path / "script.jpg", "EPS")
    assert [photo.name for photo in find_photos([tmp_path])] == ["good.png"]
    assert "script.jpg: not a readable photo (unknown format)" in caplog.text


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "tif", "bmp", "gif"])
def test_damaged_photos_load_or_are_skipped(suffix, tmp_path, caplog):
    exif = Image.Exif()
    exif[TAG.Orientation] = 6
    quarters((24, 16)).save(tmp_path / f"whole.{suffix}", exif=exif)
    whole, rng = np.fromfile(tmp_path / f"whole.{suffix}", np.uint8), np.random.default_rng(0)
    for number in range(40):
        damaged = whole.copy()
        damaged[rng.integers(len(whole), size=3)] = rng.integers(256, size=3)
        damaged.tofile(tmp_path / f"{number}.{suffix}")
    photos = find_photos([tmp_path])
    assert len(photos) + caplog.text.count("; skipped") == 41
    assert all(load_photo(photo).shape[2] == 3 for photo in photos)


def test_a_cache_that_cannot_be_written_is_blamed_and_not_the_photo(tmp_path, monkeypatch):
    quarters((1500, 1000)).save(tmp_path / "a.jpg")
    [photo] = find_photos([tmp_path])
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "a.jpg"))
    for use in (lambda: find_photos([tmp_path]), lambda: load_photo(photo)):
        with pytest.raises(SynthgenError, match="set SYNTHGEN_CACHE"):
            use()


def test_a_damaged_index_is_made_again_and_a_sound_one_is_left(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / ".cache"))
    quarters().save(tmp_path / "a.jpg")
    (tmp_path / "bad.jpg").touch()
    photos = find_photos([tmp_path])
    [index] = (tmp_path / ".cache").rglob("*.json")
    index.write_text("{")
    assert find_photos([tmp_path]) == photos
    written = index.stat().st_ino
    assert find_photos([tmp_path]) == photos
    assert index.stat().st_ino == written


def test_nothing_usable_stops(tmp_path):
    (tmp_path / "a.jpg").write_text("not a photo")
    with pytest.raises(SynthgenError, match="no usable photo"):
        find_photos([tmp_path])
    with pytest.raises(SynthgenError, match="missing: no such"):
        find_photos([tmp_path / "missing"])


def test_a_changed_or_added_photo_is_seen(tmp_path):
    quarters().save(tmp_path / "a.png")
    [before] = find_photos([tmp_path])
    assert {before} == set(pickle.loads(pickle.dumps(find_photos([tmp_path]))))
    (tmp_path / "a.png").rename(tmp_path / "b.png")
    quarters((50, 70)).save(tmp_path / "a.png")
    changed, moved = find_photos([tmp_path])
    assert (changed.size, moved.digest) == ((50, 70), before.digest)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "b.png"]


def test_bundled_photos_are_credited_and_within_budget():
    rows = [line.split("\t") for line in (BUNDLED / "CREDITS.tsv").read_text("utf-8").splitlines()]
    assert sorted(row[0] for row in rows[1:]) == sorted(photo.name for photo in find_photos([]))
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*")) < 5_000_000


@pytest.mark.parametrize("size", [(60, 40), (1500, 1000)])
def test_a_replaced_photo_is_never_taken_for_the_one_that_was_found(size, tmp_path, monkeypatch):
    quarters(size).save(tmp_path / "a.png")
    [photo] = find_photos([tmp_path])
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / ".cache"))
    quarters(size).rotate(180).save(tmp_path / "a.png")
    with pytest.raises(SynthgenError, match=r"a\.png: changed during the run"):
        load_photo(photo)
    (tmp_path / "a.png").unlink()
    with pytest.raises(SynthgenError, match=r"a\.png: .*No such file"):
        load_photo(photo)
    quarters(size).save(tmp_path / "a.png")
    assert_looks_like(load_photo(photo), quarters(fitted(size, min(size[0], 1280))))


def test_a_damaged_copy_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / ".cache"))
    monkeypatch.setattr("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", True)  # as training scripts do
    quarters((1500, 1000)).save(tmp_path / "a.jpg")
    [photo] = find_photos([tmp_path])
    assert_looks_like(load_photo(photo, whole=True), quarters((1500, 1000)))
    pixels, [copy] = load_photo(photo), (tmp_path / ".cache").rglob("*.jpg")
    whole = copy.read_bytes()
    for damaged in (b"", bytes(4), whole[:3000], whole[:3000] + bytes(len(whole) - 3000)):
        copy.write_bytes(damaged)
        assert np.array_equal(load_photo(photo), pixels)
