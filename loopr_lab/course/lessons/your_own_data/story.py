"""The lesson's synthetic data, which is awkward in the ways that real exports are."""

import random
import sqlite3
from pathlib import Path

import pandas as pd

ROWS_AN_ARM_A_DAY = 40


def shop_export(folder: Path) -> Path:
    """Write a shop's file. Its dates, 1 to 12 March, are month-first and never show it.

    The one-page checkout changes no purchase. It only adds small ones.
    """
    chance = random.Random(4).random  # the one method that is the same in every Python version
    lines = ["Checkout test (synthetic)", "", "Visitor;Seen;Checkout;Bought;Basket;Spent"]
    for day in range(1, 13):
        for arm in ["current", "one-page", "holdout"] * ROWS_AN_ARM_A_DAY:
            luck, size = chance(), chance()
            is_extra = arm == "one-page" and luck < 0.30
            spent = 30 + 40 * size if luck < 0.20 else 10 + 10 * size if is_extra else 0
            seen = f"03/{day:02}/2026 {int(24 * chance()):02}:{int(60 * chance()):02}"
            bought = f"YES;${spent:.2f}" if spent else "no;"
            lines.append(f"v{len(lines):04};{seen};{arm};{bought};${spent:.2f}")
    path = folder / "checkout.csv"
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def reminders() -> pd.DataFrame:
    """Twelve reminders to each of 60 patients, who either always confirm or never do."""
    rows = [
        (f"{arm}{patient:02}", month, arm, "sim" if patient < confirming else "não")
        for arm, confirming in (("A", 6), ("B", 9))
        for patient in range(30)
        for month in range(1, 13)
    ]
    return pd.DataFrame(rows, columns=["patient", "month", "variante", "confirmed"])


def warehouse(rows: pd.DataFrame, time: str = "18:30:00") -> sqlite3.Connection:
    """The clinic's rows as the table `messages`, with times and some unknown replies."""
    messages = pd.DataFrame(
        {
            "arm": rows["variante"],
            "sent_at": rows["data"] + f" {time}",
            "replied": rows["resposta"].eq("sim").astype("Int64"),
            "complained": rows["reclamou"].eq("sim").astype("Int64"),
        }
    )
    messages.loc[::20, "replied"] = None
    database = sqlite3.connect(":memory:")
    messages.to_sql("messages", database, index=False)
    database.execute("PRAGMA query_only = ON")  # so that no try at the exercise changes its answer
    return database
