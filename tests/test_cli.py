"""The commands, as a user runs them."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from PIL import Image

import synthgen
from synthgen.files import bundled
from synthgen.recipe.load import BUNDLED, load_recipe, parse_override
from synthgen.recipe.printing import to_toml
from tests.rooms import render_room
from tests.test_run import SYNTHGEN

ROBOTO = bundled("fonts") / "latin/Roboto-Regular.woff2"


@pytest.fixture
def run(tmp_path):
    def command(line, **env):
        arguments = [SYNTHGEN, *line.split()]
        return subprocess.run(
            arguments, cwd=tmp_path, capture_output=True, text=True, env=os.environ | env
        )

    return command


@pytest.mark.parametrize("kind", ["words", "scenes"])
def test_generate_then_preview(kind, run, tmp_path):
    made = run(f"{kind} out -n 6 --lang en,zh --seed 3")
    assert (made.returncode, made.stderr) == (0, "")
    assert made.stdout.startswith(f"out: 6 {kind} in ")
    assert run("preview out -o sheet.png").returncode == 0
    with Image.open(tmp_path / "sheet.png") as sheet:
        assert sheet.width == 1500 and len(sheet.getcolors(10**7)) > 1000


def test_rendering_loads_no_torch():
    code = "import sys, synthgen; next(synthgen.stream('scenes')); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_scenes_on_own_photos_depth_and_masks(run, tmp_path):
    render_room().write(tmp_path)
    own = "--depth-maps depth --class-masks masks"
    assert run(f"analyze photos {own} --pictures seen").returncode == 0
    assert (
        run(f"scenes out -n 2 --backgrounds photos {own} --size 320x240 --seed 0").returncode == 0
    )
    scene = synthgen.open_dataset(tmp_path / "out")[1]
    assert (scene.width, scene.height, scene.background.file) == (320, 240, "room.png")
    assert [path.name for path in (tmp_path / "seen").iterdir()] == ["room.png.png"]


def test_bad_files_are_named_once_and_the_count_is_full(run, tmp_path):
    (tmp_path / "fonts").mkdir()
    shutil.copy(ROBOTO, tmp_path / "fonts")
    (tmp_path / "fonts/broken.ttf").write_bytes(b"\0\1\0\0 not a font")
    (tmp_path / "fonts/notes.doc").write_text("stray")
    (tmp_path / "text.txt").write_bytes("Café\r\n\r\n玥\r\n".encode("gb18030"))
    made = run("words out -n 600 --workers 2 --fonts fonts --corpus text.txt --encoding gb18030")
    assert [made.stderr.count(name) for name in ("broken.ttf", "notes.doc", "U+73A5")] == [1, 1, 1]
    assert [sample.label for sample in synthgen.open_dataset(tmp_path / "out")] == ["Café"] * 600

    listed = run("fonts fonts -o specimen.png").stdout
    assert "Roboto-Regular" in listed and "left out: fonts/broken.ttf" in listed
    assert (tmp_path / "specimen.png").exists()
    assert "Roboto" not in run("fonts fonts --lang zh").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set camera.nois=1", "camera.nois: no such setting; did you mean camera.noise?"),
        ("--set camera.noise=[9,1]", "camera.noise: should be [low, high]"),
        ("--set words.curved=often", "words.curved: should be a valid number"),
        ("--set masks.x=1", "masks"),
        ("--set noise", "--set noise: should be KEY=VALUE"),
        ("--set effects.snow=1", "effects.snow: no such effect"),
        ("--corpus a --corpus b --set text.corpus_weights=[1,2,3]", "corpus_weights"),
        ("--recipe chines", "chines: no such file or recipe"),
        ("--recipe bad.toml", "bad.toml: "),
        ("--fonts nowhere", "nowhere: no such file or folder"),
        ("--backgrounds nowhere", "nowhere: no such file or folder"),
        ("--lang xx", "xx"),
        ("--workers 0", "--workers 0"),
        ("-n 0", "-n 0"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(options, message, run, tmp_path):
    (tmp_path / "bad.toml").write_text("[words\n")
    failed = run(f"words out -n 5 {options}")
    assert failed.returncode == 1
    assert failed.stderr.startswith("error: ") and failed.stderr.count("\n") == 1
    assert message in failed.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", BUNDLED)
def test_a_printed_recipe_is_the_same_recipe(name, tmp_path):
    recipe = load_recipe(name, {"text.patterns": ['"\\d{2}\n']})
    printed = to_toml(recipe)
    (tmp_path / "saved.toml").write_bytes(printed.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_recipe(tmp_path / "saved.toml") == recipe
    assert "# None" not in printed


def test_paths_in_a_recipe_are_relative_to_it(run, tmp_path):
    (tmp_path / "job").mkdir()
    (tmp_path / "job/r.toml").write_text('[text]\ncorpus = ["words.txt"]\n')
    assert tomllib.loads(run("recipe job/r.toml").stdout)["text"]["corpus"] == ["job/words.txt"]


def test_a_text_setting_is_taken_as_typed():
    assert parse_override("text.charset=1_000") == ("text.charset", "1_000")
    assert parse_override("words.height=1_000") == ("words.height", 1000)


def test_an_installed_effect_runs_in_workers(run, tmp_path):
    (tmp_path / "red.py").write_text(
        "def corner(image, rng):\n    image[0, 0] = 255, 0, 0\n    return image\n"
    )
    (tmp_path / "red-1.dist-info").mkdir()
    (tmp_path / "red-1.dist-info/METADATA").write_text("Name: red\nVersion: 1\n")
    (tmp_path / "red-1.dist-info/entry_points.txt").write_text(
        "[synthgen.effects]\nred = red:corner\n"
    )
    options = "--workers 2 --set effects.red=1 --set camera.enabled=false"
    assert run(f"words out -n 300 {options}", PYTHONPATH=str(tmp_path)).returncode == 0
    assert {tuple(s.image[0, 0]) for s in synthgen.open_dataset(tmp_path / "out")} == {(255, 0, 0)}
