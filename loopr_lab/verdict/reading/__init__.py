"""From a file or a DataFrame to a tally. Every module here imports Polars.

`sources` opens a `table`, and `layout` finds the columns in it. `groups` reads it once and counts
the rows that are written alike. `days`, `arms` and `values` then interpret the few distinct cells,
which is why a tolerant reading costs no more than a strict one. `window` chooses the rows that
count, `repeats` refuses those that count somebody twice, and `tallies` sums them up.
"""
