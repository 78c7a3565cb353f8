import json
import os
import select
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("5", "12\n"),
        ("5 --kind Fixed", "63\n"),
        ("4..6", "4   5\n5  12\n6  35\n"),
        ("4..5 --format bfile", "4 5\n5 12\n"),
        ("4..5 --format csv --kind one-sided", "size,count\n4,7\n5,18\n"),
        ("8 --unchanged-by quarter-turn", "3\n"),
        ("0", "1\n"),
        ("0..2 --no-holes --format bfile", "0 1\n1 1\n2 1\n"),
        ("9 --holes", "37\n"),
        ("9 --trees", "847\n"),
        ("24 --within 5×5 --symmetry all", "1\n"),
        ("7 --by holes", "holes  count\n    0    107\n    1      1\n"),
        ("6 --holes --by holes", "holes  count\n"),
        (
            "2..3 --by box",
            "size  box  count\n   2  1x2      1\n   3  1x3      1\n   3  2x2      1\n",
        ),
        ("3 --by box --format csv", "size,rows,columns,count\n3,1,3,1\n3,2,2,1\n"),
        ("4 --by Perimeter --format csv", "size,perimeter,count\n4,8,1\n4,10,4\n"),
        ("2 --by box --format json", '[{"size": 2, "count": "1", "box": {"1x2": "1"}}]\n'),
    ],
)
def test_output(run, arguments, expected):
    result = run("count", *arguments.split())
    assert (result.exit_code, result.stdout) == (0, expected)


def test_files_by_extension_and_none_after_a_failure(run, tmp_path):
    table = tmp_path / "table.csv"
    assert run("count", "1..2", "-o", table).stdout == ""
    assert run("count", "91", "-o", table).exit_code == 2
    assert run("count", "3", "--format", "json", "-o", table).exit_code == 2
    assert table.read_text() == "size,count\n1,1\n2,1\n"


def test_the_name_of_a_b_file_sets_its_format(run, tmp_path):
    path = tmp_path / "b000105.txt"
    run("count", "8..10", "-o", path)
    assert run("count", 5, "--classes", "-o", path).exit_code == 2
    assert path.read_text() == "8 369\n9 1285\n10 4655\n"
    run("count", 8, "-o", path, "--format", "text")
    assert path.read_text() == "369\n"


def test_an_enumeration_has_an_estimate_too(run):
    assert "hours" in run("count", 24, "--by", "box", "--estimate", "--threads", 1).stdout


def test_json_holds_counts_as_strings(run):
    (row,) = json.loads(run("count", 4, "--classes", "--format", "json").stdout)
    assert (row["size"], row["count"], row["classes"]["two-axes"]) == (4, "5", "1")
    assert len(row["classes"]) == 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-3..5", "'-3..5' isn't a size"),
        ("5 --no-hole", "Did you mean"),
        ("5 --kinds free", "Did you mean"),
        ("-3", "whole number"),
        ("five", "whole number"),
        ("6..4", "range"),
        ("91", "at most 90"),
        ("65 --memory 100M", "of memory"),
        ("5 --classes --format bfile", "csv"),
        ("5 --by holes --format bfile", "csv"),
        ("5 --by holes --classes", "not both"),
        ("5 --within 3", "as in 3x4"),
        ("--within 0x3", "at least 1"),
        ("60 --by holes", "years"),
        ("5 --unchanged-by axis --kind free", "are fixed, not free"),
    ],
)
def test_refusals(run, arguments, cause):
    result = run("count", *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize("ending", ["q\n9\n", "Q\r\n", ""])
def test_the_prompt_hints_and_goes_on(run, ending):
    result = run("count", input=f"5\nabc\n2..1\n-2\n\n900\n 6 \r\n{ending}")
    assert (result.exit_code, result.stdout) == (0, "12\n35\n")
    assert result.stderr.count("isn't a size") == 3


def test_ctrl_c_at_the_prompt_returns_to_the_prompt(run, monkeypatch):
    from squarus.properties import table

    def run_jobs(question, jobs, settings, real=table.run_jobs):
        if "30" in question:
            raise KeyboardInterrupt
        return real(question, jobs, settings)

    monkeypatch.setattr(table, "run_jobs", run_jobs)
    result = run("count", input="30\n5\n")
    assert (result.exit_code, result.stdout) == (0, "12\n")


def test_the_prompt_has_history_and_editing_in_a_terminal():
    pty = pytest.importorskip("pty")
    pytest.importorskip("readline")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "squarus", "count"]
    environment = os.environ | {"TERM": "xterm", "INPUTRC": os.devnull}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, env=environment) as job:
        os.close(theirs)

        def reply_to(keys):
            os.write(ours, keys)
            shown = b""
            while not shown.endswith(b"(q to quit): "):
                assert select.select([ours], [], [], 120)[0]
                shown += os.read(ours, 1024)
            return shown.split()

        try:
            reply_to(b"")
            assert b"12" in reply_to(b"5\r")
            # Up recalls the 5, and Ctrl-A goes to the start of the line.
            assert b"4 5 5 12" in b" ".join(reply_to(b"\x1b[A\x014..\r"))
        finally:
            job.kill()
            os.close(ours)


def test_a_small_count_never_imports_numba():
    program = "import sys, squarus; print(squarus.count(10), 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "4655 False\n"


@pytest.mark.parametrize(
    "old", ["# A000104\n0 1\n1 1\n2 1", "\ufeff# A000104\r\n0\t1\r\n\r\n1  1\r\n2 1\r\n3 2\r\n"]
)
def test_a_b_file_is_extended_and_keeps_what_it_has(run, tmp_path, old):
    path = tmp_path / "b000104.txt"
    path.write_bytes(old.encode())
    assert run("count", "6..7", "--no-holes", "-o", path).exit_code == 0
    assert path.read_text() == "# A000104\n0 1\n1 1\n2 1\n3 2\n4 5\n5 12\n6 35\n7 107\n"
    assert run("count", "3", "--no-holes", "-o", path).exit_code == 0
    assert path.read_text().endswith("7 107\n")


@pytest.mark.parametrize(
    ("old", "words"),
    [("6 35\n7 107\n", "has 107 at size 7, but the count is 108"), ("1 1\n1 1\n", "line 2")],
)
def test_a_b_file_of_something_else_is_left_alone(run, tmp_path, old, words):
    path = tmp_path / "b000104.txt"
    path.write_text(old)
    assert words in run("count", "8", "-o", path).stderr
    assert path.read_text() == old


def test_a_count_that_cannot_be_written_keeps_its_checkpoint(run, tmp_path):
    (tmp_path / "b000105.txt").write_text("14 0\n")
    arguments = "count", "14", "--checkpoint", tmp_path / "saved"
    assert run(*arguments, "-o", tmp_path / "b000105.txt").exit_code == 2
    assert (tmp_path / "saved").exists()
    assert run(*arguments).stdout == "901971\n"
    assert not (tmp_path / "saved").exists()
