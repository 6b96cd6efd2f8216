"""Time `loopr verdict` beside tea-tasting and pandas with statsmodels, as whole processes.

Each tool judges the same synthetic file, shaped like the example, on a window of days with one
metric and two guardrails. Only loopr checks ids, repeated users, words, days, ragged rows and the
split. The last comparison first sums each user's revenue, over about five rows a user. The tools
take turns, after one unmeasured run each. The run fails if their answers differ.
"""

import json
import math
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.timing import RUNS

HEADER = ("Rows", "Tool", "Seconds", "Against loopr", "Peak MB")
SIZES = (1500, 1_000_000, 10_000_000)
START, END = "2026-05-04", "2026-07-26"
COLUMNS = ["resposta", "optout", "reclamou"]
BY_ROW = f"--from {START} --to {END} --metric resposta --guard optout:0.005"
BY_USER = "--unit user:sum --metric revenue"
VISITS = 1_000_000
WINDOWS_ROWS = 1_000_000  # at this size, also time the file as Excel saves it in Brazil

# The other tools print A's and B's rate for each column, then the metric's z.
TEA_TASTING = f"""
import sys, polars as pl, tea_tasting as tt
rows = (
    pl.scan_csv(sys.argv[1])
    .filter(pl.col("data").is_between(pl.lit("{START}"), pl.lit("{END}")))
    .select("variante", (pl.col({COLUMNS}) == "sim").cast(pl.Int8))
)
metrics = {{c: tt.Proportion(c, method="norm", correction=False) for c in {COLUMNS}}}
result = tt.Experiment(metrics, variant="variante").analyze(rows)
from statistics import NormalDist
rates = [rate for c in {COLUMNS} for rate in (result[c].control, result[c].treatment)]
print([*rates, -NormalDist().inv_cdf(result["resposta"].pvalue / 2)])
"""
TEA_TASTING_BY_USER = """
import sys, polars as pl, tea_tasting as tt
users = (
    pl.scan_csv(sys.argv[1])
    .group_by("user", "variante")
    .agg(pl.sum("revenue"), (pl.col("reclamou") == "sim").max().cast(pl.Int8))
)
metrics = {"revenue": tt.Mean("revenue"), "reclamou": tt.Proportion("reclamou", method="norm")}
result = tt.Experiment(metrics, variant="variante").analyze(users)
means = [mean for c in metrics for mean in (result[c].control, result[c].treatment)]
print([*means, abs(result["revenue"].statistic)])
"""
PANDAS = f"""
import sys, pandas as pd
from statsmodels.stats.proportion import proportions_ztest
rows = pd.read_csv(sys.argv[1], usecols=["data", "variante", *{COLUMNS}])
rows = rows[rows["data"].between("{START}", "{END}")]
arms = (rows[{COLUMNS}] == "sim").groupby(rows["variante"])
z, _ = proportions_ztest(arms.sum()["resposta"], arms.size())
print([*arms.mean().T.to_numpy().ravel().tolist(), abs(float(z))])
"""


class Tool(NamedTuple):
    name: str
    command: list[str]
    answer: Callable[[str], list[float]] = json.loads


class Run(NamedTuple):
    seconds: float
    megabytes: float
    answer: list[float]


def write_files(rows: int, clean: Path, windows: Path) -> None:
    """Thirteen weeks of rows, of which the window takes the last twelve."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(rows)

    def either(chance: float, yes: str = "sim", no: str = "não") -> pl.Expr:
        is_yes = pl.Series(random.random(rows) < chance)
        return pl.when(is_yes).then(pl.lit(yes)).otherwise(pl.lit(no))

    frame = pl.select(
        id="P" + pl.Series(random.permutation(rows)).cast(pl.String).str.zfill(8),
        data=pl.lit(date(2026, 4, 27)) + pl.duration(days=pl.int_range(rows) * 91 // rows),
        versao=pl.lit("v1"),
        variante=either(0.5, "B", "A"),
        segmento=either(0.5, "medio", "pequeno"),
        resposta=either(0.2),
        resultado=either(0.04),
        margem=pl.Series(random.uniform(0.2, 0.4, rows).round(2)),
        reclamou=either(0.01),
        optout=either(0.008),
        custo=pl.Series(random.uniform(0.5, 1.5, rows).round(2)),
        tempo_min=pl.Series(random.integers(3, 9, rows)),
        observacao=pl.lit(None, pl.String),
    ).with_columns(margem=pl.when(resultado="sim").then("margem"))
    frame.write_csv(clean)
    if rows == WINDOWS_ROWS:
        text = frame.write_csv(
            separator=";", decimal_comma=True, date_format="%d/%m/%Y", line_terminator="\r\n"
        )
        windows.write_bytes(text.encode("cp1252"))


def write_visits(rows: int, path: Path) -> None:
    import numpy as np
    import polars as pl

    random = np.random.default_rng(rows)
    user = random.integers(0, rows // 5, rows)
    pl.DataFrame(
        {
            "user": "U" + pl.Series(user).cast(pl.String).str.zfill(8),
            "data": (np.datetime64(START) + np.arange(rows) * 84 // rows),
            "variante": np.where(user % 2, "B", "A"),
            "revenue": ((random.random(rows) < 0.2) * random.lognormal(3, 1, rows)).round(2),
            "reclamou": np.where(random.random(rows) < 0.01, "sim", "não"),
        }
    ).write_csv(path)


def loopr(name: str, path: Path, rules: str = BY_ROW) -> Tool:
    def answer(output: str) -> list[float]:
        verdict = json.loads(output)
        columns = [verdict["effect"], *verdict["guardrails"]]
        return [*(column[arm] for column in columns for arm in "ab"), abs(verdict["z"])]

    flags = f"{rules} --guard reclamou:0.01 --min-n 212 --json".split()
    return Tool(name, ["-m", "loopr_lab", "verdict", "--csv", str(path), *flags], answer)


def run(tool: Tool) -> Run:
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *tool.command], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read().decode()
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - started
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, peak_bytes / 1e6, tool.answer(output))


def write_apart(write: Callable[..., None], *arguments: object) -> None:
    """In another process, because a child's peak memory starts from its parent's."""
    writer = multiprocessing.Process(target=write, args=arguments)
    writer.start()
    writer.join()


def compare(rows: str, tools: list[Tool]) -> Iterator[tuple[str, ...]]:
    rounds = [[run(tool) for tool in tools] for _ in range(1 + RUNS)][1:]
    expected, ours = rounds[0][0].answer, median(turn[0].seconds for turn in rounds)
    for tool, results in zip(tools, zip(*rounds, strict=True), strict=True):
        for result in results:
            pairs = zip(result.answer, expected, strict=True)
            if not all(math.isclose(x, y, rel_tol=1e-6) for x, y in pairs):
                sys.exit(f"{tool.name} gave {result.answer}, and loopr {expected}")
        seconds = median(result.seconds for result in results)
        yield (
            rows,
            tool.name,
            f"{seconds:.2f}",
            f"{seconds / ours:.1f}×",
            f"{max(result.megabytes for result in results):.0f}",
        )


def measure(folder: Path) -> Iterator[tuple[str, ...]]:
    clean, windows = folder / "clean.csv", folder / "windows.csv"
    for rows in SIZES:
        write_apart(write_files, rows, clean, windows)
        tools = [
            loopr("loopr", clean),
            *([loopr("loopr, `;` and Windows-1252", windows)] if rows == WINDOWS_ROWS else []),
            Tool("tea-tasting, lazy Polars", ["-c", TEA_TASTING, str(clean)]),
            Tool("pandas, statsmodels", ["-c", PANDAS, str(clean)]),
        ]
        yield from compare(f"{rows:,}", tools)
    write_apart(write_visits, VISITS, clean)
    peer = Tool("tea-tasting, lazy Polars", ["-c", TEA_TASTING_BY_USER, str(clean)])
    yield from compare(f"{VISITS:,}, by user", [loopr("loopr", clean, BY_USER), peer])
