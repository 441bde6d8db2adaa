"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_api_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["sample"]._repr_png_().startswith(b"\x89PNG")
    assert (tmp_path / "for_paddle/dict.txt").exists()


def test_links_lead_to_files_and_headings():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, (page.name, anchor)


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    for top, prefix in (("synthgen", ()), ("trainers", ("synthgen",))):
        for file in (ROOT / top).rglob("__init__.py"):
            assert ".".join((*prefix, *file.parent.relative_to(ROOT).parts)) in listed["packages"]


def test_the_settings_page_is_current():
    tool = runpy.run_path(str(ROOT / "docs/tools/settings.py"))
    assert tool["PAGE"].read_text(encoding="utf-8") == tool["page"]()
