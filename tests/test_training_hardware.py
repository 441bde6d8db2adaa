"""Accelerators and clusters, as far as a CPU can stand in for them."""

import copy
import sys

import cv2
import pytest
import torch
from synthgen.trainers.engine import precision
from synthgen.trainers.engine.hardware import Hardware
from synthgen.trainers.engine.model import Learner
from synthgen.trainers.engine.optimizer import Muon
from synthgen.trainers.recognise.crnn import Crnn
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torchvision.models import resnet50

from synthgen.errors import SynthgenError
from tests.test_training_inputs import fit
from tests.toys import Stop, stop_at, toy_crops, write_toys


def test_training_names_its_device_and_leaves_the_process_as_it_was(tmp_path, monkeypatch, capsys):
    data, threads = write_toys(toy_crops(4), tmp_path / "data", "words"), cv2.getNumThreads()
    fit(data, tmp_path / "run", device="cpu")
    assert "Training crnn, preset small, on 1 x CPU, in " in capsys.readouterr().err
    assert sys.float_info.min / 2 > 0 and cv2.getNumThreads() == threads
    stop_at(0, Crnn, monkeypatch)
    with pytest.raises(Stop):
        fit(data, tmp_path / "stopped")
    assert sys.float_info.min / 2 > 0
    with precision.flushing_subnormals():
        inside = sys.float_info.min / 2
        fit(data, tmp_path / "run", device="cpu")
        assert sys.float_info.min / 2 == inside


def slurm(monkeypatch, **counts):
    for name, value in ({"PROCID": 0, "LOCALID": 0, "NODEID": 0} | counts).items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))


@pytest.mark.parametrize(
    ("counts", "devices", "nodes", "processes", "started_by_slurm"),
    [
        ({"NTASKS": 1}, 2, 1, 2, False),
        ({"NTASKS": 1, "NTASKS_PER_NODE": 1, "NNODES": 1}, 2, 1, 2, False),
        ({"NTASKS": 2, "NTASKS_PER_NODE": 2, "NNODES": 1}, None, 1, 2, True),
        ({"NTASKS": 4, "NTASKS_PER_NODE": 2, "NNODES": 2}, 2, 2, 4, True),
    ],
)
def test_under_slurm_every_device_gets_a_process(
    counts, devices, nodes, processes, started_by_slurm, monkeypatch
):
    slurm(monkeypatch, **counts)
    trainer = Hardware.choose("cpu", devices, nodes, 0)._trainer()
    assert trainer.world_size == processes
    assert trainer.strategy.cluster_environment.creates_processes_externally == started_by_slurm


@pytest.mark.parametrize(
    ("counts", "devices", "nodes"),
    [
        ({"NTASKS": 2}, 2, 1),
        ({"NTASKS": 2, "NTASKS_PER_NODE": 2}, 1, 1),
        ({"NTASKS": 2, "NTASKS_PER_NODE": 1, "NNODES": 2}, 2, 2),
        ({"NTASKS": 4, "NTASKS_PER_NODE": 2, "NNODES": 2}, 2, 1),
        ({"NTASKS": 1}, 1, 2),
    ],
)
def test_tasks_that_do_not_fit_the_devices_are_refused(counts, devices, nodes, monkeypatch):
    slurm(monkeypatch, **counts)
    with pytest.raises(SynthgenError, match="--ntasks-per-node=D"):
        Hardware.choose("cpu", devices, nodes, 0)


def test_a_notebook_takes_one_of_two_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert Hardware.choose("auto", None, 1, 0).devices == 2
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    assert Hardware.choose("auto", None, 1, 0).devices == 1
    with pytest.raises(SynthgenError, match="!synthgen train"):
        Hardware.choose("auto", 2, 1, 0)


def test_a_gpu_with_too_old_a_driver_is_named(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert not Hardware.choose("auto", None, 1, 0).on_gpu
    assert "update the driver" in caplog.text


def test_an_lstm_keeps_float32_where_autocast_would_give_it_float16(monkeypatch):
    monkeypatch.setattr(precision, "_FLOAT16_LSTM", ("cpu",))
    lstm, steps = Crnn(Crnn.presets["small"]).context, torch.randn(5, 2, 192).bfloat16()
    with torch.autocast("cpu", torch.bfloat16):
        found = lstm(steps)[0]
    assert found.dtype == torch.float32 and torch.equal(found, lstm(steps.float())[0])


def with_gradients(model):
    for value in model.parameters():
        value.grad = torch.randn_like(value)
    return model


def test_muon_agrees_with_torchs_own_and_finds_output_layers_by_module():
    torch.manual_seed(0)
    names = ("multihead_attn", "twin", "head")
    ours = nn.ModuleDict({name: nn.Linear(24, 40) for name in names})
    theirs = copy.deepcopy(ours)
    start = copy.deepcopy(ours)
    muon = Muon(ours, Learner.output_layers(ours), bfloat16=True)
    muon.param_groups[0]["lr"] = 0.01
    hidden = [theirs[name].weight for name in names[:2]]
    rest = [
        {"params": [theirs["head"].weight], "weight_decay": 0.03},
        {"params": [theirs[name].bias for name in names], "weight_decay": 0},
    ]
    references = (
        torch.optim.Muon(hidden, 0.01, 0.03, 0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, 0.01, (0.9, 0.99)),
    )
    for _ in range(3):
        for value, twin in zip(with_gradients(ours).parameters(), theirs.parameters(), strict=True):
            twin.grad = value.grad.clone()
        for optimizer in (muon, *references):
            optimizer.step()
    for value, twin, first in zip(*(m.parameters() for m in (ours, theirs, start)), strict=True):
        assert (value - twin).norm() < 0.05 * (twin - first).norm()


def test_muon_takes_a_few_hundred_operations_for_a_resnet_50():
    operations = []

    class Counting(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), options=None):
            operations.extend([] if function.is_view else [function])
            return function(*arguments, **options or {})

    with torch.device("meta"):
        muon = Muon(with_gradients(resnet50()), [])
    muon.step()
    with Counting():
        muon.step()
    assert len(operations) < 500
