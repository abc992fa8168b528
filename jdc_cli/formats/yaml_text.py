"""YAML that means what was typed.

YAML's own guesses turn `no` into false, `01` into 1 and `-10:20:5` into a base-60 number. So every scalar is kept as
text, with the place it came from, and the setting that receives it decides what it is.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from jdc_cli.errors import InputError

LARGEST_FILE_BYTES = 1 << 18
DEEPEST_NESTING = 20
MOST_VALUES = 100_000
_WORDS = {"true": True, "false": False, "none": None}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")
_REMEDIES = {
    r"'\t'": "Indent with spaces, not tabs.",
    "'`'": "Remove the lines of backticks.",
    "escape": "Write a path with forward slashes, or in single quotes.",
    "simple key": "Write 'key: value', with a space after the colon.",
    "mapping values": "Check the indentation, and quote text that holds ': '.",
}


class Text(str):
    """A scalar or key, which knows where it was typed and the folder that its paths start from."""

    place: str
    folder: Path
    quoted: bool

    @classmethod
    def at(cls, value: str, place: str, folder: Path = Path(), *, quoted: bool = False) -> "Text":
        text = cls(value)
        text.place, text.folder, text.quoted = place, folder, quoted
        return text

    def typed(self) -> str | int | float | bool | None:
        """The value, for a setting that declares no type."""
        if self.quoted:
            return str(self)
        if _INTEGER.fullmatch(self):
            return int(self)
        if _DECIMAL.fullmatch(self):
            return float(self)
        # Python's None is a common parameter of an estimator, but so is the word "none".
        return str(self) if self == "none" else _WORDS.get(self.lower(), str(self))


def read_yaml(path: Path, folder: Path) -> Any:
    """Paths in it will start from `folder`."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    if len(data) > LARGEST_FILE_BYTES:
        raise InputError(
            f"{path}: is over {LARGEST_FILE_BYTES >> 10} KiB, too large for a config. Is it the right file?"
        )
    return _Reader(str(path), folder, numbered=True).read(data)


def parse_yaml(text: str, place: str) -> Any:
    """A value typed on the command line."""
    return _Reader(place, Path(), numbered=False).read(text)


def yaml_text(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)


def yaml_line(value: Any) -> str:
    return yaml.safe_dump([value], sort_keys=False, allow_unicode=True, default_flow_style=True, width=1 << 20)[1:-2]


def _remedy(cause: str, mark: Any) -> str:
    if "\xa0" in (getattr(mark, "buffer", None) or ""):
        return " The file has no-break spaces, as from a web page. Type plain ones."
    return next((f" {remedy}" for sign, remedy in _REMEDIES.items() if sign in cause), "")


class _Reader:
    def __init__(self, source: str, folder: Path, *, numbered: bool) -> None:
        self._source, self._folder, self._numbered, self._values = source, folder, numbered, 0

    def read(self, data: str | bytes) -> Any:
        try:
            root = yaml.compose(data, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            cause = ", ".join(filter(None, [error.context, error.problem]))
            # What was left open is noticed lines later.
            mark = error.context_mark if re.search("simple key|flow|quoted", cause) else None
            place = self._place(mark or error.problem_mark)
            raise InputError(f"{place}: is not valid YAML: {cause}.{_remedy(cause, error.problem_mark)}") from error
        except (yaml.YAMLError, ValueError, OverflowError) as error:
            raise InputError(f"{self._source}: is not plain text. Save it as UTF-8.") from error
        except RecursionError:
            raise InputError(f"{self._source}: is nested more than {DEEPEST_NESTING} deep.") from None
        return None if root is None else self._value(root, depth=0)

    def _place(self, mark: Any) -> str:
        return f"{self._source}, line {mark.line + 1}" if self._numbered and mark else self._source

    def _value(self, node: yaml.Node, depth: int) -> Any:
        place = self._place(node.start_mark)
        self._values += 1
        if depth > DEEPEST_NESTING:
            raise InputError(f"{place}: is nested more than {DEEPEST_NESTING} deep, or an alias refers to itself.")
        if self._values > MOST_VALUES:
            raise InputError(f"{place}: expands to more than {MOST_VALUES:,} values. Use fewer aliases.")
        if not re.fullmatch(r"tag:yaml\.org,2002:\w+", node.tag):
            raise InputError(f"{place}: has the tag {node.tag}, but a config holds plain data only. Remove the tag.")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth + 1)
        if node.tag.endswith(":null"):
            return None
        return Text.at(node.value, place, self._folder, quoted=bool(getattr(node, "style", None)))

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[Text, Any]:
        inherited: dict[Text, Any] = {}
        own: dict[Text, Any] = {}
        for key_node, value_node in node.value:
            place, value = self._place(key_node.start_mark), self._value(value_node, depth)
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"{place}: a key must be a single word, not a list or a mapping.")
            key = Text.at(key_node.value, place, self._folder)
            if key == "<<":
                for parent in value if isinstance(value, list) else [value]:
                    if not isinstance(parent, dict):
                        raise InputError(f"{place}: '<<' merges mappings only.")
                    inherited = parent | inherited
            elif key in own:
                raise InputError(f"{place}: the key '{key}' is given twice. Keep one.")
            else:
                own[key] = value
        return inherited | own
