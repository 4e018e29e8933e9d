"""A race's record as Markdown."""

import textwrap

from record import OTHERS, PEERS, TITLES, Ceilings, Record, Row, geometric_mean, quotient

DASH = "–"
HEADINGS = [
    "workload",
    *(TITLES[who] for who in (*PEERS, "dcg")),
    "ratio",
    "of floor",
    "symbolic / fixed",
    *(TITLES[who] for who in OTHERS),
]


def time_text(ms: float | None) -> str:
    return DASH if ms is None else f"{ms:.0f}" if ms >= 99.95 else f"{ms:#.3g}"


def ratio_text(ratio: float | None) -> str:
    return DASH if ratio is None else f"{ratio:.2f}"


def line_of(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def cells_of(row: Row, ceilings: Ceilings | None) -> list[str]:
    share = quotient(row.floor_ms(ceilings), row.ms("dcg")) if ceilings else None
    return [
        f"`{row.name}`",
        *(time_text(row.ms(who)) for who in (*PEERS, "dcg")),
        f"**{ratio_text(row.ratio())}**",
        f"{share:.0%}" if share else DASH,
        ratio_text(row.symbolic_over_fixed()),
        *(time_text(row.ms(who)) for who in OTHERS),
    ]


def cells_of_means(rows: list[Row]) -> list[str]:
    cells = {
        "workload": f"geometric mean of {len(rows)}",
        "ratio": f"**{ratio_text(geometric_mean(row.ratio() for row in rows))}**",
        "symbolic / fixed": ratio_text(geometric_mean(row.symbolic_over_fixed() for row in rows)),
    }
    return [cells.get(heading, "") for heading in HEADINGS]


def table_of(rows: list[Row], ceilings: Ceilings | None) -> str:
    lines = [line_of(HEADINGS), "|---|" + "--:|" * (len(HEADINGS) - 1)]
    lines += [line_of(cells_of(row, ceilings)) for row in rows]
    return "\n".join([*lines, line_of(cells_of_means(rows))])


def reasons_for_dashes(rows: list[Row]) -> str:
    lines = []
    for row in rows:
        lines += [f"- {TITLES[who]} cannot express `{row.name}`." for who in row.unable]
        lines += [f"- {TITLES[who]} on `{row.name}`: `` {fault} ``" for who, fault in row.faults.items()]
    return "\n".join(lines)


def setting_of(record: Record) -> str:
    versions = ", ".join(f"{package} {version}" for package, version in record.versions.items())
    text = f"Times in milliseconds, from one run on {record.date}: {record.host}; {versions}."
    if record.flags:
        text += f" dcg was given `{record.flags}`."
    if ceilings := record.ceilings:
        text += f" The ceilings were {ceilings.read_gb_per_s:.0f} GB/s for reading, {ceilings.copy_gb_per_s:.0f} GB/s"
        text += f" for copying and {ceilings.gflop_per_s:.0f} GFLOP/s."
    return textwrap.fill(text, 120, break_on_hyphens=False)


def markdown_of(record: Record, chart_name: str) -> str:
    parts = [setting_of(record), f"![The ratio for each workload, as in the tables below]({chart_name})"]
    for name, rows in record.sets().items():
        parts += [f"### The {name} set", table_of(rows, record.ceilings), reasons_for_dashes(rows)]
    return "\n\n".join(filter(None, parts)) + "\n"
