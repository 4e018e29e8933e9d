#!/usr/bin/env python3
"""Draws a race's table and chart from its record, beside that file. It needs no packages.

publish.py build/bench/performance.json [--docs]
"""

import argparse
import sys
from pathlib import Path

from chart import svg_of
from record import Record, load_record
from table import markdown_of

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance.md"
START, END = "<!-- race -->\n", "<!-- end of race -->\n"


def write_beside(path: Path, record: Record) -> None:
    chart = path.with_suffix(".svg")
    chart.write_text(svg_of(record), "utf-8")
    path.with_suffix(".md").write_text(markdown_of(record, chart.name), "utf-8")


def write_into(page: Path, record: Record) -> None:
    """Replaces what is between the page's markers, and puts the chart and the record beside it."""
    before, start, rest = page.read_text("utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not end:
        sys.exit(f"{page} needs a line {START.strip()} and, below it, a line {END.strip()}")
    chart = page.with_suffix(".svg")
    chart.write_text(svg_of(record), "utf-8")
    record.save(page.with_suffix(".json"))
    page.write_text(before + start + markdown_of(record, chart.name) + end + after, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("record", type=Path)
    parser.add_argument("--docs", nargs="?", type=Path, const=PAGE, metavar="PAGE", help="into docs/performance.md")
    options = parser.parse_args()
    try:
        record = load_record(options.record)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"{options.record} is not a race's record: {error}")
    if options.docs:
        write_into(options.docs, record)
    else:
        write_beside(options.record, record)


if __name__ == "__main__":
    main()
