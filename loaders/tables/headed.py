"""A table whose columns are found by their names, however R or a spreadsheet has respelled them."""

from dataclasses import dataclass
from functools import cached_property

from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.tables.grid import Grid, Positions


@dataclass(frozen=True)
class Headed:
    """`grid` starts with the header row. `notes` say what was left out around it. `names` replace its headers."""

    grid: Grid
    notes: tuple[str, ...] = ()
    names: list[str] | None = None

    @classmethod
    def above(cls, grid: Grid, names: list[str]) -> "Headed":
        """A table without a header row, under these names."""
        return cls(grid.part([0, *range(grid.shape[0])]), names=names)

    @property
    def name(self) -> str:
        return self.grid.name

    @cached_property
    def headers(self) -> list[str]:
        return self.names or self.grid.row(0)

    @cached_property
    def body(self) -> Grid:
        return self.grid.part(slice(1, None))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {header_key(header): at for at, header in reversed(list(enumerate(self.headers)))}

    def find(self, *names: str) -> int | None:
        """The position of the first of these that the table has."""
        return next((self._positions[key] for key in map(header_key, names) if key in self._positions), None)

    def need(self, *names: str) -> int:
        if (at := self.find(*names)) is None:
            wanted = " or ".join(f"'{name}'" for name in names)
            raise LoadError(f"{self.name} has no column {wanted}. It has {listed(self.headers, 30)}.")
        return at

    def cells(self, *names: str) -> list[str]:
        """The first of these columns that the table has, or else empty cells."""
        at = self.find(*names)
        return [""] * self.body.shape[0] if at is None else self.body.column(at)

    def with_rows(self, rows: Positions, why: str) -> "Headed":
        """Some of the body's rows, with a note that counts the others."""
        if not (left_out := self.body.shape[0] - len(rows)):
            return self
        if not len(rows):
            raise LoadError(f"{self.name} has only rows {why}. Check that this is the right file.")
        grid = self.grid.part([0, *(row + 1 for row in rows)])
        return Headed(grid, (*self.notes, f"Rows {why}, left out: {left_out:,}."), self.names)
