"""The benchmark's table and chart follow from its record. The times here are made up."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

PUBLISH = Path(__file__).parents[2] / "tools/bench/publish.py"


def row(name, set_name, dcg, faults=None, unable=(), flops=0):
    times = dict(torch=[9], inductor=[8], xla=[5, 4, 6], ort=[7], halide=[0.1], dcg=[dcg], symbolic=[1.5 * dcg])
    rounds = {who: ms for who, ms in times.items() if who not in unable}
    sizes = dict(flops=flops, bytes_read=10**7, bytes_written=2 * 10**7)
    return dict(name=name, set_name=set_name, unable=unable, rounds_ms=rounds, faults=faults or {}, **sizes)


def publish(folder, rows, *flags):
    ceilings = dict(read_gb_per_s=20, copy_gb_per_s=40, gflop_per_s=100)
    record = dict(date="2000-01-01", host="a host", versions={}, flags="", ceilings=ceilings, rows=rows)
    (folder / "race.json").write_text(json.dumps(record))
    return subprocess.run([sys.executable, "-B", PUBLISH, folder / "race.json", *flags], capture_output=True)


def test_ratios_floors_and_means(tmp_path):
    rows = [row("ahead", "first", 1, dict(iree="no FFT")), row("behind", "first", 8, unable=["xla"], flops=4e8)]
    assert publish(tmp_path, rows).returncode == 0
    table = (tmp_path / "race.md").read_text()
    assert "| `ahead` | 9.00 | 8.00 | 4.00 | 7.00 | 1.00 | **4.00** | 75% | 1.50 | 0.100 | – |" in table
    assert "| `behind` | 9.00 | 8.00 | – | 7.00 | 8.00 | **0.88** | 50% |" in table
    assert "**1.87** |  | 1.50 |" in table and "no FFT" in table
    words = list(ElementTree.parse(tmp_path / "race.svg").getroot().itertext())
    assert {"4.00", "0.88", "The first set: geometric mean 1.87"} <= {*words}


def test_a_failed_peer_leaves_its_set_without_a_mean(tmp_path):
    publish(tmp_path, [row("a", "first", 1), row("b", "first", 1, dict(xla="died")), row("c", "second", 2)])
    lines = (tmp_path / "race.md").read_text().splitlines()
    assert [line.split("**")[1] for line in lines if "**" in line] == ["4.00", "–", "–", "2.00", "2.00"]


def test_only_what_is_between_the_markers_is_replaced(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("no markers\n")
    assert publish(tmp_path, [row("a", "first", 1)], "--docs", page).returncode == 1
    assert page.read_text() == "no markers\n"
    page.write_text("above\n<!-- race -->\nstale\n<!-- end of race -->\nbelow\n")
    assert publish(tmp_path, [row("a", "first", 1)], "--docs", page).returncode == 0
    text = page.read_text()
    assert text.startswith("above\n<!-- race -->\nTimes") and text.endswith("<!-- end of race -->\nbelow\n")
    assert "stale" not in text and "(page.svg)" in text and (tmp_path / "page.svg").exists()
