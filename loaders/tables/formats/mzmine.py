"""MZmine's feature lists, in the legacy layout and in the modular one."""

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.numbers import column_values

_MZ, _TIME = ("row m/z", "mz"), ("row retention time", "rt")


class MzMine(ByColumns):
    name = FormatName.MZMINE
    title = "MZmine"
    files = "A feature list as CSV: the legacy or GNPS layout, or the modular one"
    values = "Peak areas, else heights. Zeros are gaps."
    extras = (
        "A feature is named `ID/MASSmz/TIMEmin`, since a row's number means nothing in another list. It has the "
        "attributes `m/z`, `retention time` and `compound`."
    )

    ids = ("row ID", "id", "row m/z")
    described = {
        "m/z": _MZ,
        "retention time": _TIME,
        "compound": ("row identity (main ID)", "row identity", "compound_db_identity:compound_name"),
    }
    value_headers = (
        r"datafile:(?P<sample>[^:]+):(?P<quantity>area|height)",
        r"(?P<sample>.+?)([ .]filtered)?[ .]Peak[ .](?P<quantity>area|height)",
    )
    quantities = dict.fromkeys(("area", "height"), Quantity.INTENSITY)
    zero_is_gap = True

    def recognises(self, file: TableFile) -> bool:
        return self.has_quantities(file.headers(self.ids, _MZ))

    def feature_ids(self, table: Headed) -> list[str]:
        masses, times = (column_values(table.body, table.need(*own)) for own in (_MZ, _TIME))
        numbers = [cell.removesuffix(".0") for cell in table.cells(*self.ids[:2])]
        return [f"{n}/{mz:.4f}mz/{time:.2f}min".lstrip("/") for n, mz, time in zip(numbers, masses, times, strict=True)]
