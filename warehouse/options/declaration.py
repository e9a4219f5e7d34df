"""How options are declared, parsed and recorded."""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from enum import Enum, auto
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, dataclass_transform, get_args, get_origin

from panelhouse.errors import one_of
from panelhouse.names import Kind, OneOrMany, as_list
from panelhouse.options.recording import recorded

Given = TypeVar("Given")
Held = TypeVar("Held")
Declared = TypeVar("Declared", bound="Options")


class Parsed(Generic[Given, Held]):
    """The type of an option that is given as one type and held as another. It is only ever an annotation."""

    if TYPE_CHECKING:

        def __get__(self, options: object, owner: type) -> Held: ...
        def __set__(self, options: object, value: Given) -> None: ...


Many = Parsed[OneOrMany, tuple[str, ...]]
Keywords = Parsed[Mapping[str, Any] | None, Mapping[str, Any]]


class Location(Enum):
    """What the text of an option that names a place may be."""

    FILE = auto()
    FOLDER = auto()
    FILE_OR_URL = auto()
    FILE_OR_ACCESSION = auto()


class Record(Enum):
    """When an option is part of `runs.parameters`.

    An option that is added to a released command takes `IF_GIVEN`, so that earlier runs can still be reused.
    """

    ALWAYS = auto()
    IF_GIVEN = auto()
    NEVER = auto()


class InStudy(Enum):
    """What a study file may say of an option."""

    AS_DECLARED = auto()
    EACH = auto()
    """A list repeats the step for each value."""
    EACH_IF_OPTIONAL = auto()
    """It takes a list, but an optional step is repeated for each value, so that one absence skips no other."""
    ALTERNATIVES = auto()
    """Of a list of attributes, the first that the dataset has is taken."""
    NOTHING = auto()
    """Whoever runs the study decides. In particular, a file cannot send work to a cluster."""


@dataclass(frozen=True)
class Option:
    """What is declared of one option, beside its name and type."""

    help: str
    """`{choices}` in it stands for the choices."""
    default: Any = MISSING
    choices: Iterable[str] | None = None
    """An enum, some of its members or a registry. It is read at each use."""
    noun: str = ""
    """What an error calls one of the choices, if not by the option's name."""
    flag: str = ""
    """Its spelling on the command line, if that is not its name with dashes."""
    metavar: str | None = None
    is_on_command_line: bool = True
    location: Location | None = None
    uses: Kind | None = None
    """The kind of thing that it names, which must exist."""
    in_study: InStudy = InStudy.AS_DECLARED
    example: str = ""
    """A value in TOML, for an error to show."""
    record: Record = Record.ALWAYS

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def text(self) -> str:
        """The help, with today's choices."""
        if self.choices is None:
            return self.help
        *others, last = self.choices
        return self.help.format(choices=f"{', '.join(others)} or {last}")


def option(help: str, *, default: Any = MISSING, **details: Any) -> Any:
    """Declare a field of a `declared` class. `details` are the other attributes of `Option`."""
    return Option(help, default, **details)


@dataclass(frozen=True)
class Field:
    """An option in its class. `given` is the type that callers pass, and `held` the type after parsing."""

    name: str
    given: Any
    held: Any
    is_positional: bool
    option: Option

    @property
    def flag(self) -> str:
        return self.option.flag or f"--{self.name.replace('_', '-')}"

    @property
    def is_many(self) -> bool:
        return get_origin(self.held) is tuple

    @property
    def is_mapping(self) -> bool:
        return get_origin(self.held) is Mapping

    @property
    def is_text(self) -> bool:
        """Whether it is text on the command line and in a study file, as a path, a table or a classifier is."""
        return bool({str, Any} & {self.given, *get_args(self.given)}) and get_origin(self.given) is not list

    @property
    def form(self) -> str:
        """What a caller in Python gives, as `help` shows it."""
        if self.is_mapping:
            return "dict"
        if self.is_many or self.is_text:
            text = (self.option.metavar or ("path" if self.option.location else "str")).strip("[].")
            return f"{text}, or a list" if self.is_many else text
        plain, *_ = get_args(self.given) or [self.given]
        return plain.__name__

    @property
    def plain_default(self) -> Any:
        """The default as a user would write it."""
        default = self.option.default
        return default.value if isinstance(default, Enum) else default

    def parse(self, value: Any) -> Any:
        if self.is_many:
            return tuple(self._member(each) for each in as_list(() if value is None else value))
        if self.is_mapping:
            return dict(value or {})
        return self._member(value)

    def _member(self, value: Any) -> Any:
        if self.option.choices is None:
            return value
        if not value and self.option.default is None:
            return None
        members = {choice.lower(): choice for choice in self.option.choices}
        return members[one_of(self.option.noun or self.name, value, members)]


class Options:
    """One command's options. The docstring of a subclass is the command's help, with an example."""

    command: ClassVar[str]
    """As it is typed, and as `runs.kind` has it."""
    makes: ClassVar[Kind | None] = None
    named_by: ClassVar[str] = "name"
    """The option that names what the command makes."""
    declarations: ClassVar[Mapping[str, Field]]
    keywords: frozenset[str]
    """The options that were given by name, even if at their defaults."""

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        options = super().__new__(cls)
        object.__setattr__(options, "keywords", frozenset(keywords))
        return options

    def __post_init__(self) -> None:
        for name, declaration in self.declarations.items():
            object.__setattr__(self, name, declaration.parse(getattr(self, name)))

    def parameters(self) -> dict[str, Any]:
        """What `runs.parameters` says of these options, as plain JSON values."""
        kept = {}
        for name, declaration in self.declarations.items():
            value, record = recorded(getattr(self, name)), declaration.option.record
            if record is Record.IF_GIVEN and value == recorded(declaration.parse(declaration.option.default)):
                continue
            if record is not Record.NEVER:
                kept[name] = value
        return kept

    @classmethod
    def signature(cls) -> Signature:
        """The constructor's, with the types that callers pass."""
        return Signature(
            [
                Parameter(
                    each.name,
                    Parameter.POSITIONAL_OR_KEYWORD if each.is_positional else Parameter.KEYWORD_ONLY,
                    default=Parameter.empty if each.option.is_required else each.plain_default,
                    annotation=each.given,
                )
                for each in cls.declarations.values()
            ]
        )


@dataclass_transform(frozen_default=True, field_specifiers=(option,))
def declared(cls: type[Declared]) -> type[Declared]:
    """Make a frozen dataclass of a class whose fields are each an `option`."""
    for name, value in list(vars(cls).items()):
        if isinstance(value, Option):
            setattr(cls, name, field(default=value.default, metadata={"option": value}))
    made: Any = dataclass(frozen=True)(cls)
    declarations = {}
    for own in fields(made):
        given, held = get_args(own.type) if get_origin(own.type) is Parsed else (own.type, own.type)
        declarations[own.name] = Field(own.name, given, held, not own.kw_only, own.metadata["option"])
    cls.declarations = declarations
    return cls
