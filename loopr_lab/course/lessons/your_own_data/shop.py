"""A synthetic export from a fictional shop, in the ways that real exports are awkward."""

import random
from pathlib import Path

PURCHASE_RATES = {"current": 0.20, "one-page": 0.29, "holdout": 0.20}
ROWS_AN_ARM_A_DAY = 40


def shop_export(folder: Path) -> Path:
    """Write the file. Its dates, 1 to 12 March, are month-first and never show it."""
    chance = random.Random(4).random  # the one method that is the same in every Python version
    lines = ["Checkout test (synthetic)", "", "Visitor;Seen;Checkout;Bought;Basket"]
    for day in range(1, 13):
        for arm, rate in list(PURCHASE_RATES.items()) * ROWS_AN_ARM_A_DAY:
            basket = f"${20 + 40 * chance():.2f}" if chance() < rate else ""
            seen = f"03/{day:02}/2026 {int(24 * chance()):02}:{int(60 * chance()):02}"
            lines.append(f"v{len(lines):04};{seen};{arm};{'YES' if basket else 'no'};{basket}")
    path = folder / "checkout.csv"
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path
