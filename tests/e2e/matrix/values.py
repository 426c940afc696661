"""Whether a stored value is the source's value. Both come as the text that their own system gives.

Each text has a set of readings, and two values are the same if they share one. Plain text has no
family of its own, so it is read as the other value's.
"""

import ipaddress
import json
import re
import struct
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import cache

from e2e.matrix.kinds import Kind, kind

SECOND = 10**9
DAY = 86400 * SECOND
# Of every job, and of every session that shows an instant.
ZONE, ZONE_NANOS = "+08:00", 8 * 3600 * SECOND
NUMBERS = {"boolean", "integer", "decimal", "float", "double", "fixed point", "year", "bit number"}
CLOCKS = {"date", "time", "timestamp", "instant", "hours", "interval", "zoned time"}
TEXTS = {"text", "padded"}
TEXT, JSON = kind("text", "text"), kind("json", "json")
TRUTHS = {"t": "1", "true": "1", "f": "0", "false": "0"}
MOMENT = re.compile(
    r"(?:(\d{4})-?(\d\d)-?(\d\d)[ T]?)?(?:(-?)(\d+):(\d\d)(?::(\d\d)(?:\.(\d+))?)?)?"
    r"(Z|([+-])(\d\d)(?::(\d\d))?)?"
)


@dataclass(frozen=True)
class Value:
    kind: Kind
    text: str | bytes | None
    parts: tuple | None = None  # the elements of an array, as values


def number(text):
    try:
        value = Decimal(TRUTHS.get(text.lower(), text))
    except InvalidOperation:
        return None
    return "NaN" if value.is_nan() else value


def as_float(value):
    """The float that is nearest, or None."""
    try:
        return struct.unpack("f", struct.pack("f", float(value)))[0]
    except OverflowError:
        return None


def float_readings(value):
    """A float stands for its shortest digits, and for those of the double that it equals."""
    single = as_float(value)
    shortest = (f"{single:.{digits}g}" for digits in range(1, 10))
    return {Decimal(repr(single)), Decimal(next(t for t in shortest if as_float(t) == single))}


def clock(text):
    """Nanoseconds since 1970 on the job's wall clock. A time alone counts from midnight."""
    parts = MOMENT.fullmatch(text)
    if not parts or not (parts[1] or parts[5]):
        return None
    year, month, day, minus, hour, minute, second, fraction, zone, sign, *offset = parts.groups("")
    try:
        days = (date(int(year), int(month), int(day)) - date(1970, 1, 1)).days if year else 0
    except ValueError:
        return None
    seconds = int(hour or 0) * 3600 + int(minute or 0) * 60 + int(second or 0)
    nanos = (seconds * SECOND + int(fraction.ljust(9, "0"))) * (-1 if minus else 1)
    east = (int(offset[0] or 0) * 3600 + int(offset[1] or 0) * 60) * (-1 if sign == "-" else 1)
    return days * DAY + nanos + (ZONE_NANOS - east * SECOND if zone else 0)


def parse_json(text):
    """As nested tuples, with every digit and every member."""

    def freeze(node):
        return tuple(map(freeze, node)) if isinstance(node, list) else node

    def members(pairs):
        return frozenset(enumerate(sorted(((k, freeze(v)) for k, v in pairs), key=repr)))

    exact = dict.fromkeys(("parse_float", "parse_int"), Decimal)
    return freeze(json.loads(text, object_pairs_hook=members, **exact))


def fields(text):
    """The values between brackets, commas and quotes. One number alone is that number too."""
    found = [field for part in re.split(r"""[][(){}<>,"']""", text) if (field := part.strip())]
    values = [next(v for v in (number(f), clock(f), f) if v is not None) for f in found]
    whole = re.fullmatch(r"\[(\d+), ?(\d+)\]", text)
    half_open = {("fields", Decimal(whole[1]), Decimal(whole[2]) + 1)} if whole else set()
    return {("fields", *values), *(values if len(values) == 1 else ())} | half_open


@cache
def readings(family, text):
    if isinstance(text, bytes):
        return {text, "\\x" + text.hex()}
    found = set() if family in NUMBERS | {"bit string"} else {text, text.encode()}
    if family in NUMBERS and (value := number(text)) is not None:
        finite = value != "NaN" and value.is_finite()
        found |= float_readings(value) if family == "float" and finite else {value}
    elif family in NUMBERS:
        found.add(text)  # SQLite holds anything anywhere
    elif family == "bit string":
        found |= {text, text.encode()}
        found |= {Decimal(int(text, 2))} if re.fullmatch("[01]+", text) else set()
        found |= {Decimal(TRUTHS[text])} if text in TRUTHS else set()
    elif family in CLOCKS and (nanos := clock(text)) is not None:
        found.add(("clock", nanos))
        # An integer stands for milliseconds since 1970.
        found.add(Decimal(nanos - ZONE_NANOS).scaleb(-6))
    elif family in CLOCKS:
        found.add(text.removesuffix(".000000"))  # not in the calendar
    elif family == "uuid" and re.fullmatch("[0-9a-fA-F]{32}", bare := re.sub("[-{}]", "", text)):
        found.add(bytes.fromhex(bare))
    elif family == "padded":
        found.add(text.rstrip(" "))
    elif family == "network address":
        with suppress(ValueError):
            found.add(ipaddress.ip_interface(text))
    elif family in ("other", "counter"):
        found |= fields(text)
    elif family in ("json", "map", "struct"):
        with suppress(ValueError):
            found.add(("json", parse_json(text)))
    return found


def from_json(node):
    """The value that a JSON node stands for."""
    if isinstance(node, tuple):
        return Value(JSON, None, tuple(from_json(part) for part in node))
    if isinstance(node, frozenset):
        return None
    return Value(
        TEXT, node if node is None else json.dumps(node) if isinstance(node, bool) else str(node)
    )


def as_list(value):
    """Its elements, if it is a list or spells one. PostgreSQL's own text is compared as text."""
    if value.parts is not None:
        return value.parts
    if value.kind.family == "set":
        return tuple(Value(TEXT, member) for member in value.text.split(",") if member)
    try:
        node = parse_json(value.text)
    except (TypeError, ValueError):
        return None
    return from_json(node).parts if isinstance(node, tuple) else None


def is_null(value):
    return value is None or (value.text is None and value.parts is None)


def same_elements(source, stored):
    ours, theirs = as_list(source), as_list(stored)
    if ours is None or theirs is None or len(ours) != len(theirs):
        return False
    # Only another PostgreSQL array has an index that does not start at 1.
    if (bounds := re.match(r"\[.*?\]=", str(source.text))) and bounds[0] not in str(stored.text):
        return False
    return all(same(a, b, nested=True) for a, b in zip(ours, theirs, strict=True))


def same(source, stored, nested=False):
    if is_null(source) or is_null(stored):
        return is_null(source) and is_null(stored)
    if source.text is not None and source.text == stored.text and source.parts is None:
        families = {source.kind.family, stored.kind.family}
        # The same characters in another sense: the bits 10 and the number ten.
        if not (
            families & NUMBERS and families - NUMBERS - TEXTS - {"json", "set", "other", "counter"}
        ):
            return stored.kind.family != "array" or source.kind.family != "json"
    if source.parts is not None or stored.parts is not None:
        return same_as_list(source, stored)

    ours, theirs = source.kind.family, stored.kind.family
    if theirs == "struct" and ours != "struct":
        # A member that the text lacks is NULL.
        return without_nulls(source.text) == without_nulls(stored.text)
    if ours == "set" and theirs == "json":
        return same_elements(source, stored)
    if theirs == "json" and ours not in TEXTS | {"json", "map", "struct", "binary"}:
        node = from_json(parse_json(stored.text))
        return same(source, node, nested=True)
    if nested and (same_in_base64(source, stored) or same_in_base64(stored, source)):
        return True
    if ours == "json" and theirs in NUMBERS | {"other", "counter"}:
        ours = "text"
    return bool(read_as(source, ours, stored) & read_as(stored, theirs, source))


def without_nulls(text):
    members = json.loads(text, object_pairs_hook=list, parse_float=Decimal)
    return sorted((key, str(value)) for key, value in members if value is not None)


def same_in_base64(data, text):
    return isinstance(data.text, bytes) and b64encode(data.text).decode() == text.text


def read_as(value, family, other):
    """The readings of a value of this family, when it is compared with the other."""
    text, theirs = value.text, other.kind.family
    if family == "binary" and theirs in ("json", "uuid", "padded"):
        return readings(family, text) | readings(theirs, text.decode(errors="replace"))
    if family not in TEXTS | {"set", "other", "counter"} or theirs == "binary":
        return readings(family, text)
    found = set(readings(family, text))
    if theirs == "bit number" and other.kind.type == f"bit({len(text)})" != "bit(1)":
        return readings("bit string", text) | found
    return found | readings("double" if theirs == "float" else theirs, text)


def same_as_list(source, stored):
    if source.text is not None and stored.text is not None:
        ours, theirs = source.kind.family, stored.kind.family
        is_literal = {ours, theirs} & (TEXTS | {"binary"}) and not str(source.text).startswith("[1")
        if is_literal and readings("other", source.text) & readings("other", stored.text):
            return True
        if is_literal and source.text[:1] == "{" and stored.parts is not None:
            source = Value(TEXT, None, parse_literal(source.text))
    return same_elements(source, stored)


def parse_literal(text):
    """The elements of plain text that is a PostgreSQL array of one dimension."""
    found = re.findall(r'"([^"]*)"|([^,]+)', text[1:-1])
    return tuple(Value(TEXT, None if bare == "NULL" else quoted or bare) for quoted, bare in found)


def clocks_in(value):
    if value.parts is not None:
        return [nanos for part in value.parts for nanos in clocks_in(part)]
    nanos = clock(value.text) if isinstance(value.text, str) else None
    return [] if nanos is None else [nanos]


def is_fitted(source, stored):
    """Whether a value that differs is still the source's, less some digits or parts."""
    if is_null(stored) or stored.parts is not None or source.parts is not None:
        return True
    family = stored.kind.family
    ours = read_as(source, source.kind.family, stored)
    is_amount = family in NUMBERS - {"boolean"} and stored.kind.type != "bit(1)"
    if is_amount and source.kind.family not in CLOCKS:
        kept = number(stored.text)
        numbers = [n for n in ours if isinstance(n, Decimal)]
        unit = 100 if stored.kind.type.endswith("-2)") else 1
        return not numbers or any(abs(n - kept) < max(unit, abs(n) / 10**6) for n in numbers)
    if family in ("date", "timestamp", "instant") and (kept := clock(stored.text)) is not None:
        clocks = [reading[1] for reading in ours if isinstance(reading, tuple)]
        clocks += [int(n.scaleb(6)) + ZONE_NANOS for n in ours if isinstance(n, Decimal)]
        return any(0 <= nanos - kept < DAY for nanos in clocks if isinstance(nanos, int))
    return True
