"""A small database that stands in for the fictional clinic's warehouse."""

import sqlite3

import pandas as pd


def warehouse(rows: pd.DataFrame) -> sqlite3.Connection:
    """The clinic's rows as the table `messages`, with times and some unknown replies."""
    messages = pd.DataFrame(
        {
            "arm": rows["variante"],
            "sent_at": rows["data"] + " 18:30:00",
            "replied": rows["resposta"].eq("sim").astype("Int64"),
            "complained": rows["reclamou"].eq("sim").astype("Int64"),
        }
    )
    messages.loc[::20, "replied"] = None
    database = sqlite3.connect(":memory:")
    messages.to_sql("messages", database, index=False)
    database.execute("PRAGMA query_only = ON")  # so that no try at the exercise changes its answer
    return database
