"""A run's figures and pictures: CSV, TensorBoard, curves and sample predictions."""

import csv
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter

from synthgen.inspection.sheet import contact_sheet, save_picture
from synthgen.sample import Sample


class Logs:
    def __init__(self, folder: Path, step: int) -> None:
        """Figures from after `step`, which a killed run left behind, are dropped."""
        self._folder, self._path = folder, folder / "metrics.csv"
        self._board = SummaryWriter(str(folder / "tensorboard"), purge_step=step + 1)
        self._rows: list[tuple[int, str, float]] = []
        if self._path.exists():
            with self._path.open(newline="", encoding="utf-8") as file:
                whole = [row for row in list(csv.reader(file))[1:] if len(row) == 3 and row[2]]
            self._rows = [
                (int(at), name, float(value)) for at, name, value in whole if int(at) <= step
            ]
        self._write("w", [("step", "name", "value"), *self._rows])

    def record(self, step: int, figures: dict[str, float]) -> None:
        rows = [(step, name, value) for name, value in figures.items()]
        self._rows += rows
        self._write("a", list(rows))
        for name, value in figures.items():
            self._board.add_scalar(name, value, step)

    def draw(self, step: int, headline: str, predictions: list[Sample], scenes: bool) -> None:
        curves = defaultdict(list)
        for at, name, value in self._rows:
            curves[name].append((at, value))
        figure = Figure(figsize=(11, 4), layout="constrained")
        for axes, ending in zip(figure.subplots(1, 2), ("loss", headline), strict=True):
            axes.set(xlabel="step", title=ending, yscale="log" if ending == "loss" else "linear")
            names = [name for name in curves if name.rpartition("/")[2] == ending]
            for name in names:
                axes.plot(*zip(*curves[name], strict=True), ".-", label=name.replace("$", r"\$"))
            if names:
                axes.legend()
        figure.savefig(self._folder / "curves.png")
        if predictions:
            sheet = contact_sheet(predictions, scenes)
            save_picture(sheet, self._folder / "predictions.png")
            self._board.add_image("predictions", sheet, step, dataformats="HWC")
        self._board.flush()

    def close(self) -> None:
        self._board.close()

    def _write(self, mode: str, rows: list[tuple[object, ...]]) -> None:
        with self._path.open(mode, newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
