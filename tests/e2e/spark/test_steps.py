"""What decant-spark.py needs of the program: packed jobs, files of variables, and large plans."""

import json

import pytest

from harness import job, stream_reader, stream_writer, text_lines, text_reader, text_writer


def print_variable(decant, tmp_path, content, *flags):
    (tmp_path / "variables").write_bytes(content)
    show = job(stream_reader([("string", "<${v}>")]), stream_writer())
    return decant.run(show, "--define-file", tmp_path / "variables", *flags)


@pytest.mark.parametrize(
    "content",
    ["v=é= #", "\ufeffv=é= #\r\n", "# v=note\n\n v=old\n\tv=é= #\nw=other\n"],
)
def test_a_file_of_variables_is_read_as_editors_save_it(decant, tmp_path, content):
    assert print_variable(decant, tmp_path, content.encode()).ok().stdout == "<é= #>\n"


def test_the_command_line_overrides_a_file_of_variables(decant, tmp_path):
    assert print_variable(decant, tmp_path, b"v=file", "-Dv=flag").ok().stdout == "<flag>\n"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\nv = hush", "line 2 is not one NAME=VALUE"),
        (b"hush", "line 1"),
        (b"v=hush\rw=1\r", "line 1"),
        ("v=hush".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_of_variables_is_named_and_not_shown(decant, tmp_path, content, words):
    assert "hush" not in print_variable(decant, tmp_path, content).failed(words).output


def test_a_packed_job_needs_no_variables_site_or_passwords(decant, tmp_path, target):
    (tmp_path / "in.csv").write_text("1\nprivate\n")
    site = {"hideValues": True, "setting": {"errorLimit": {"record": 1}}}
    (tmp_path / "site").write_text(json.dumps(site))
    reader = text_reader("${folder}/in.csv", ["long"], password={"env": "LOGIN"})
    env = {"DECANT_CONFIG": str(tmp_path / "site"), "LOGIN": 'a"${b}'}
    packed, plan = tmp_path / "packed", tmp_path / "plan"
    load = job(reader, text_writer(target))
    planned = decant("plan", load, f"-Dfolder={tmp_path}", "--pack", packed, env=env).ok()
    plan.write_text(planned.stdout)

    task = decant("task", packed, plan, 0, "--cores=1").ok()
    decant("commit", packed, plan).ok()

    assert text_lines(target) == ["1"]
    assert "line 2" in task.stderr and "private" not in task.stderr
    assert packed.stat().st_mode & 0o777 == 0o600 and "${b}" not in planned.stdout
    packed.write_text(packed.read_text().replace('"version":1', '"version":2'))
    decant("task", packed, plan, 0).failed("the packed job has version 2")


@pytest.mark.optimised
def test_a_packed_job_replaces_only_an_older_one(decant, tmp_path, target):
    (tmp_path / "in.csv").write_text("1\n")
    load = job(text_reader(tmp_path / "in.csv", ["long"]), text_writer(target))

    for _ in range(2):
        decant("plan", load, "--pack", tmp_path / "packed").ok()
    (tmp_path / "notes").write_text("mine")
    decant("plan", load, "--pack", tmp_path / "notes").failed("is not a packed job")
    decant("plan", load, "--pack", tmp_path / "in.csv").failed("part of the job's input")

    assert (tmp_path / "notes").read_text() == "mine"
    assert (tmp_path / "in.csv").read_text() == "1\n"


def test_a_plan_of_100000_files_holds_each_once(decant, tmp_path, target):
    names = [f"{tmp_path}/in/{folder}/{file}.csv" for folder in range(100) for file in range(1000)]
    for folder in range(100):
        first = tmp_path / "in" / str(folder) / "0.csv"
        first.parent.mkdir(parents=True)
        first.write_text("1\n" * 500)
        for file in range(1, 1000):
            first.with_name(f"{file}.csv").hardlink_to(first)
    load = job(text_reader(tmp_path / "in", ["long"], everyFile=True), text_writer(target))

    head, *tasks, _ = map(json.loads, decant("plan", load, "--tasks=40").ok().stdout.splitlines())

    assert head["tasks"] == len(tasks) == 40
    assert sorted(split["path"] for task in tasks for split in task) == sorted(names)
