"""The named members of a kind that can be added to: steps, outcomes and methods."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, Generic, Protocol, TypeVar

from panelhouse.analysis.errors import AnalysisError


class Named(Protocol):
    name: ClassVar[str]


Member = TypeVar("Member", bound=Named)


class Registry(Mapping[str, type[Member]], Generic[Member]):
    """Classes by their `name`, in the order in which they were added."""

    def __init__(self, kind: str, *members: type[Member]) -> None:
        self._kind = kind
        self._members = {member.name: member for member in members}
        self.built_in = members

    @property
    def added(self) -> list[str]:
        """The names of the members from outside the package."""
        return [name for name, member in self._members.items() if member not in self.built_in]

    def add(self, member: type[Member]) -> type[Member]:
        """Register a class for this process. It can be used as a decorator."""
        name = getattr(member, "name", None)
        if not isinstance(name, str) or not name or name != name.lower():
            raise AnalysisError(f"{member.__name__} needs a `name` in lower case to be added as a {self._kind}.")
        if any(name == own.name for own in self.built_in):
            raise AnalysisError(f"The {self._kind} {name!r} is built in. Give {member.__name__} another name.")
        self._members[name] = member
        return member

    def remove(self, name: str) -> None:
        """Undo `add`."""
        if self.named(name) in self.built_in:
            raise AnalysisError(f"The {self._kind} {name!r} is built in, and cannot be removed.")
        del self._members[name]

    def named(self, name: str) -> type[Member]:
        """The member that a user or a file asks for."""
        if name not in self._members:
            raise AnalysisError(
                f"Unknown {self._kind} {name!r}. Choose from {', '.join(self)}, or import the module that adds it."
            )
        return self._members[name]

    def __getitem__(self, name: str) -> type[Member]:
        return self._members[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)
