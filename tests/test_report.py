import io
import re
import shutil
import tomllib

import numpy as np
import PIL.Image
import pytest

import synthgen
from synthgen.datasets.writing import header_of_no_run, store_records
from synthgen.errors import SynthgenError
from synthgen.inspection.report import write_report
from tests.labelled import awkward_scenes, crop, picture, stored
from tests.test_formats_reading import files

MARKUP = ['"><script>document.title=1</script>', "</title></svg><h1>x</h1>", "$title &amp;"]


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    return synthgen.words(folder, 30, settings={"masks": True}, seed=0, workers=1).out


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def show(browser, tmp_path):
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request))

    def report(data, **options):
        write_report(data, tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield report
    page.close()
    assert not trouble


def test_each_switch_shows_and_hides_its_overlay(show, drawn):
    page = show(drawn, n=4)

    def pixels():
        return np.array(PIL.Image.open(io.BytesIO(page.locator(".gallery").screenshot())))

    page.get_by_label("Words").uncheck()
    bare = pixels()
    for name in ("Words", "Characters", "Masks"):
        page.get_by_label(name).check()
        assert (pixels() != bare).any(axis=2).sum() > 200
        page.get_by_label(name).uncheck()
        assert np.array_equal(pixels(), bare)


def test_the_page_has_labels_charts_the_recipe_and_a_real_set(show, drawn, tmp_path):
    (real := tmp_path / "real").mkdir()
    (real / "a.jpg").write_bytes(picture())
    (real / "labels.tsv").write_text("a.jpg\t京A\ngone.jpg\tb", "utf-8")
    page = show(drawn, real=real)
    labels = [sample.label for sample in synthgen.open_dataset(drawn)]
    assert page.locator("figcaption").all_text_contents() == [*labels, "京A"]
    text = page.inner_text("main")
    for part in ("Length", "Height", "Characters", "Fonts", "seed 0", "masks = true", "gone.jpg"):
        assert part in text
    assert tomllib.loads(page.text_content("pre")) == synthgen.open_dataset(drawn).header["recipe"]
    assert "京" in page.locator("section.wide", has_text="Only in the real set").inner_text()
    bars = page.locator("section.columns", has_text="Length").locator("i:first-child")
    counts = bars.evaluate_all("bars => bars.map(bar => parseInt(bar.title))")
    assert counts == [sum(min(len(label), 30) == n for label in labels) for n in range(1, 31)]


def test_boxes_lie_over_their_pixels_on_a_narrow_screen(show, tmp_path):
    page = show(stored(tmp_path / "data", awkward_scenes()[1:], "scenes"))
    page.set_viewport_size({"width": 300, "height": 600})
    frame, box = (page.locator(part).bounding_box() for part in ("svg", "polygon.word"))
    scale = frame["width"] / 320
    assert (box["x"] + box["width"] / 2 - frame["x"]) / scale == pytest.approx(70, abs=1)
    assert (box["y"] + box["height"] / 2 - frame["y"]) / scale == pytest.approx(50, abs=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 300


def test_users_text_stays_text(show, tmp_path):
    samples = [crop(label) for label in MARKUP]
    samples[0].words[0].font = MARKUP[0]
    page = show(stored(tmp_path / "<i>&", samples, "words"))
    assert page.locator("figcaption").all_text_contents() == MARKUP
    assert page.locator("h1").all_text_contents() == ["<i>&"] and not page.locator("script").count()


@pytest.mark.parametrize(
    ("name", "n", "message"), [("a.txt", None, "should end in"), ("a.html", 0, "from 1 to 1000")]
)
def test_mistakes_write_nothing(drawn, tmp_path, name, n, message):
    with pytest.raises(SynthgenError, match=message):
        write_report(drawn, tmp_path / name, n=n)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["0.2.0", "shards", "list"])
def test_the_page_names_no_folder_above_a_file(tmp_path, kind):
    home = tmp_path / "alice"
    recipe = {
        "fonts": ["/home/alice/fonts", "C:\\Users\\alice\\a.ttf"],
        "text": {"corpus": ["../alice/words.txt"]},
        "surfaces": {"depth_model": "/home/alice/depth", "segmenter": "maker/model"},
    }
    records = [crop("a").to_record(), crop("b").to_record()._replace(image=b"broken")]
    data = home / "set"
    if kind == "list":
        data = files(data, {"a.jpg": picture(), "labels.tsv": "a.jpg\ta\nb.jpg\tb"}) / "labels.tsv"
    else:
        folder = data / "shard-0" if kind == "shards" else data
        store_records(records, folder, header_of_no_run("words") | {"recipe": recipe})
    write_report(data, tmp_path / "report.html")
    page = re.sub('base64,[^"]*', "", (tmp_path / "report.html").read_text("utf-8"))
    assert "alice" not in page and '<figure class="broken">' in page
    assert kind == "list" or all(name in page for name in ("a.ttf", "words.txt", "maker/model"))
