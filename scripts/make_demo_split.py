"""Write loaders/data/demo_split.csv.gz: a seeded third of each class of the demo's cohort is held out.

From the project's root: python scripts/make_demo_split.py
"""

import pandas as pd

cohort = pd.read_csv("loaders/data/demo_csf.csv.gz", index_col="sample_id")
split = pd.Series("discovery", index=cohort.index, name="split")
split[cohort.groupby("class").sample(frac=1 / 3, random_state=0).index] = "held_out"
split.to_csv("loaders/data/demo_split.csv.gz", compression={"method": "gzip", "mtime": 0})
