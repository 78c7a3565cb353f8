import pytest

import squarus as sq


@pytest.mark.parametrize(
    ("options", "output"),
    [
        ([], "##.\n.##\n\n12\n"),
        (["--no-colors"], "##.\n.##\n\n##\n"),
        (["--format", "key"], "2x3-cc\n1x2-c-12\n"),
        (["--format", "json"], "[[1,1,0],[0,1,1]]\n[[1,2]]\n"),
        (
            ["--format", "RLE"],
            "x = 3, y = 2, rule = B3/S23\n2o$b2o!\n\nx = 2, y = 1, rule = //256\nAB!\n",
        ),
    ],
)
def test_text(run, options, output):
    assert run("draw", "2x3-cc", "-", *options, input="1,2\n").stdout == output


@pytest.mark.parametrize("name", ["a.svg", "a.PNG", "a.rle", "a.npy"])
def test_a_file_that_was_drawn_draws_the_same(run, tmp_path, name):
    assert run("draw", "##./.##", "-o", tmp_path / name).stdout == ""
    assert run("draw", tmp_path / name).stdout == "##.\n.##\n"


def test_a_sheet_with_names(run, tmp_path):
    sq.save(["1x1-8", "1x2-c"], tmp_path / "two.txt")
    run(
        "draw",
        tmp_path / "two.txt",
        "1x1-8",
        "--names",
        "--title",
        "Mine",
        "-o",
        tmp_path / "a.svg",
    )
    document = (tmp_path / "a.svg").read_text()
    assert all(f">{words}<" in document for words in ("Mine", "two.txt", "line 3", "1x1-8"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "missing.txt: No such file"),
        (["2x3-c"], "takes 2 hex digits"),
        (["-"], "standard input: line 2"),
        (["#", "-o", "a.pdf"], "extension must be one of"),
        (["#", "-o", "a.rle", "--format", "json"], "means rle, not json"),
        (["#", "-o", "a.svg", "--format", "json"], "leave out --format"),
        (["#", "--title", "A"], "needs -o"),
        (["#", "--names"], "need -o"),
    ],
)
def test_mistakes(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = run("draw", *arguments, input="#\n?\n")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_list_of_rows_is_one_shape(tmp_path):
    sq.save(["##.", ".##"], tmp_path / "one.txt")
    assert sq.read_shapes(tmp_path / "one.txt") == [sq.Shape(["##.", ".##"])]
    assert len(sq.draw(["##.", ".##"]).figures) == 1


def test_a_board_is_drawn_by_its_size(run):
    assert run("draw", "2x3").stdout == "###\n###\n"
