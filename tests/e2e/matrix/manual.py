"""The tables of docs/type-matrix.md, from the cells of a run."""

from collections import defaultdict

from e2e.matrix.cells import PLAIN_TEXT

# The manual's word for each family, in the order of its table.
SORTS = {
    "boolean": "boolean",
    "integer": "integer",
    "year": "year",
    **dict.fromkeys(("bit number", "bit string"), "bits"),
    "decimal": "decimal",
    **dict.fromkeys(("float", "double", "fixed point"), "float"),
    **dict.fromkeys(("text", "padded"), "text"),
    "binary": "binary",
    "date": "date",
    **dict.fromkeys(("time", "hours", "zoned time"), "time"),
    "timestamp": "timestamp",
    "instant": "instant",
    "interval": "interval",
    "uuid": "UUID",
    "json": "JSON",
    "set": "set",
    "array": "array",
    "map": "map",
    "struct": "struct",
    "network address": "address",
}
# What stands in for a sort that a system lacks, before text does.
NEAREST = {
    "boolean": "bits",
    "year": "integer",
    "bits": "integer",
    "integer": "decimal",
    "time": "interval",
    "instant": "timestamp",
    **dict.fromkeys(("array", "map", "struct"), "JSON"),
    "set": "array",
}
TARGETS = {
    "postgres": "PostgreSQL",
    "mysql": "MySQL",
    "mariadb": "MariaDB",
    "sqlite": "SQLite",
    "orc": "ORC, Parquet",
}


def table(heading, rows):
    lines = [f"| {' | '.join(row)} |" for row in (heading, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(heading), *lines[1:]])


def sort_of(kind):
    return SORTS.get(kind.family)


def refusals(cells):
    """For each sort of source, the sorts that some or all of its types go into."""
    taken = defaultdict(set)
    for cell in cells:
        if not cell.source.minor and not cell.target.minor:
            taken[sort_of(cell.source), sort_of(cell.target)].add(not cell.refused)
    sorts = list(dict.fromkeys(SORTS.values()))

    def row(source):
        always = [sort for sort in sorts if taken[source, sort] == {True}]
        partly = [sort for sort in sorts if taken[source, sort] == {True, False}]
        return source, "all" if always == sorts else ", ".join(always), ", ".join(partly)

    return table(("Source", "Goes into", "For some types"), map(row, sorts))


def closeness(cell):
    source, target = cell.source, cell.target
    depth = 0
    while source.element and target.element:
        source, target, depth = source.element, target.element, depth + 1
    if sort_of(source) and sort_of(source) == sort_of(target):
        return 3
    if depth == 0 and sort_of(target) and NEAREST.get(sort_of(source)) == sort_of(target):
        return 2
    if target.type in PLAIN_TEXT:
        return 1.5 if depth else 1
    return 0


def best_target(cells):
    """The nearest type that takes half of the edge values. For an amount or a length of time, it
    must take them as well as text does."""
    usable = [c for c in cells if not c.refused and 2 * c.dirty <= len(c.source.values)]
    source = cells[0].source
    if sort_of(source) in ("integer", "decimal", "bits") or source.family == "hours":
        as_text = next(c.exact for c in cells if c.target.type in PLAIN_TEXT)
        usable = [c for c in usable if c.exact >= as_text]
    best = max(usable, key=lambda c: (closeness(c), -c.fitted - c.dirty, c.fitted, c.is_twin))
    return f"`{short(best.target.type)}`" + " ~" * (best.fitted > 0) + " !" * (best.dirty > 0)


def short(type):
    for long, brief in (
        (" without time zone", ""),
        (" with time zone", "tz"),
        ("timestamp with local time zone", "instant"),
        ("character varying", "varchar"),
        ("character", "char"),
        ("bit varying", "varbit"),
        ("double precision", "float8"),
        (" null", ""),
    ):
        type = type.replace(long, brief)
    return type


def targets_of(source, outcomes, types=None):
    by_type = defaultdict(lambda: defaultdict(list))
    for target in TARGETS:
        for cell in outcomes[source, target]:
            if not cell.source.minor and not cell.target.minor:
                by_type[cell.source.type][target].append(cell)
    own = {"mysql", "mariadb"} if source == "mysql" else {source} - {"orc"}
    others = [target for target in TARGETS if target not in own]
    return table(
        ("Type", *(TARGETS[target] for target in others)),
        (
            (f"`{short(type)}`", *(best_target(cells[target]) for target in others))
            for type, cells in by_type.items()
            if types is None or type in types
        ),
    )


def tables(outcomes):
    """`outcomes` has the cells of each pair of systems."""

    def types(name):
        return {cell.source.type for cell in outcomes[name, "csv"]}

    return "\n\n".join(
        [
            "## Which types meet",
            refusals([cell for cells in outcomes.values() for cell in cells]),
            "## From PostgreSQL",
            targets_of("postgres", outcomes),
            "## From MySQL and MariaDB",
            targets_of("mysql", outcomes),
            "MariaDB has these types too:",
            targets_of("mariadb", outcomes, types("mariadb") - types("mysql")),
            "## From SQLite",
            targets_of("sqlite", outcomes),
            "## From ORC and Parquet",
            targets_of("orc", outcomes),
            "Other programs also write these in Parquet:",
            targets_of("parquet", outcomes, types("parquet") - types("orc")),
        ]
    )
