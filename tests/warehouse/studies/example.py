"""A small synthetic study that uses every kind of step."""

from tests.warehouse.synthetic import cohort_frame

LOAD = """
[[load_table]]
source = "first.csv"
name = "first"
"""
DEFINE = """
[[define]]
cohort = "first"
label = "diagnosis"
case = "AD"
control = "healthy"
"""
SECOND = (LOAD + DEFINE).replace("first", "second")
SELECT = """
[[select]]
cohort = "first"
name = "chosen"
method = "svmfs"
max_size = 2
pool = "known"
nested = false
"""
REST = """
[[panel_core]]
panel = "smaller"
network = "edges"
name = "core"

[[panel_drop]]
panel = "given"
features = "IL6"
name = "smaller"

[[panel_add]]
panel = "given"
cohort = "first"
features = ["APOE", "CLU", "TNF", "IL6"]

[[load_genes]]
source = "genes.txt"
name = "genes"

[[load_network]]
source = "edges.tsv"
name = "edges"

[[pool]]
name = "known"
lists = "genes"

[[validate]]
panel = ["chosen", "core"]
protocols = "loocv"

[[published]]
source = "Synthetic table 1"
figure = "Accuracy"
query = "select panel, value from metrics where protocol = 'loocv' and metric = 'accuracy' and cohort = 'first'"
value = { chosen = 0.9, absent = 0.8 }
"""
STUDY = 'title = "A synthetic study"\nseed = 7\n' + LOAD + DEFINE + SELECT + REST


def write_files(folder):
    cohort_frame(1).to_csv(folder / "first.csv", index=False)
    cohort_frame(2, prefix="t").to_csv(folder / "second.csv", index=False)
    (folder / "genes.txt").write_text("APOE\nCLU\nTNF\nAPP\n")
    (folder / "edges.tsv").write_text("gene1\tgene2\nAPOE\tCLU\nTNF\tEGF\n")
