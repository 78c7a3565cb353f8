import json
import random

import pytest

import squarus as sq

S = [[1, 1, 0], [0, 1, 1]]
COLORED = [[1, 2, 0], [0, 2, 2]]

SPELLINGS_OF_S = {
    "art": "##.\n.##\n",
    "no final line break": "##.\n.##",
    "ragged": "##\n.##\n",
    "spaces for empty": "##\n ##\n",
    "indented": "    ##.\n    .##\n",
    "indented with tabs": "\t##.\n\t.##\n",
    "trailing space": "##.  \n.##\t\n",
    "blank edges": "\n  \n##.\n.##\n\n\n",
    "digits": "110\n011\n",
    "spaced marks": "# # .\n. # #\n",
    "letters x": "XX.\n.xx\n",
    "blocks": "██░\n░██\n",
    "one line": "##./.##\n",
    "title": "The S piece\n##.\n.##\n",
    "title apart": "Shapes, as of 2024\n\n##.\n.##\n",
    "title of one letter": "S\n##.\n.##\n",
    "comment": "# drawn by hand\n##.\n.##\n",
    "number of the shape": "1)\n##.\n.##\n",
    "bare number": "1\n##.\n.##\n",
    "number as wide as the art": "35.\n##.\n.##\n",
    "number after a hash": "# 12\n##\n.##\n",
    "number above digits": "7\n110\n011\n",
    "name that is a mark": "X\n##.\n.##\n",
    "size with an x": "2x3\n110\n011\n",
    "Markdown heading": "## The S piece\n##.\n.##\n",
    "ESRI grid": "ncols 3\nnrows 2\ncellsize 1\nNODATA_value -9999\n1 1 -9999\n-9999 1 1\n",
    "contest size": "2 3\n##.\n.##\n",
    "contest size and numbers": "2 3\n1 1 0\n0 1 1\n",
    "key": "2x3-cc\n",
    "key in capitals": " 2X3-CC \n",
    "key with a count": 'key,count\n"2x3-cc",12\n',
    "commas": "1,1,0\n0,1,1\n",
    "commas and spaces": "1, 1, 0\n0, 1, 1\n",
    "semicolons": "sep=;\n1;1;0\n0;1;1\n",
    "decimal commas": "1,0;1,0;0,0\n0,0;1,0;1,0\n",
    "tabs": "1\t1\t0\n0\t1\t1\n",
    "tabs and blanks": "1\t1\t\n\t1\t1\n",
    "bars": "1|1|0\n0|1|1\n",
    "spaces": "1 1 0\n0 1 1\n",
    "savetxt": "# mask\n1.000e+00 1.000e+00 0.000e+00\n0.000e+00 1.000e+00 1.000e+00\n",
    "quoted": '"1","1","0"\n"0","1","1"\n',
    "blank cells": "x,x,\n,X,x\n",
    "blanks left off": "1,1\n,1,1\n",
    "Booleans": "TRUE,TRUE,FALSE\nFALSE,TRUE,TRUE\n",
    "spaced Booleans": "True True False\nFalse True True\n",
    "header": "A,B,C\n1,1,0\n0,1,1\n",
    "header that has x": "x,y,z\n1,1,0\n0,1,1\n",
    "spreadsheet title": "My board,,\n1,1,0\n0,1,1\n",
    "pandas": ",0,1,2\n0,1,1,0\n1,0,1,1\n",
    "printed by pandas": "   a  b  c\n0  1  1  0\n1  0  1  1\n",
    "labelled board": "Board:\n  A B C\n2 # # .\n1 . # #\n",
    "pandas with tabs": "\ta\tb\tc\n0\t1\t1\t0\n1\t0\t1\t1\n",
    "R": '"","V1","V2","V3"\n"1",1,1,0\n"2",0,1,1\n',
    "JSON": "[[1, 1, 0],\n [0, 1, 1]]\n",
    "JSON from Markdown": "```json\n[[1, 1, 0], [0, 1, 1]]\n```\n",
    "JSON Booleans": "[[true, true, false], [false, true, true]]",
    "JSON art": '{"name": "S", "rows": ["##.", ".##"]}',
    "JSON key": '{"key": "2x3-cc", "places": [[0, 0], [5, 7]]}',
    "RLE": "#N S\n#C A comment!\nx = 3, y = 2, rule = B3/S23\n2o$b2o!\n",
    "RLE with no header": "2o$b2o!\n",
    "RLE in broken lines": "x=3,y=2\n2o\n$b\n2o\n!\n",
    "RLE in capitals": "X = 3, Y = 2\n2O$B2O!\n",
    "RLE with words around": "My pattern\nx = 3, y = 2\n2o$b2o! Found in 1970\nby chance\n",
    "cells": "!Name: S\n!\nOO\n.**\n",
}
SAVINGS = {
    "plain": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "doubled CR": lambda text: text.replace("\n", "\r\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("text", SPELLINGS_OF_S.values(), ids=SPELLINGS_OF_S)
def test_every_spelling_however_it_is_saved(read, text):
    assert {name: read(save(text)) for name, save in SAVINGS.items()} == {n: [S] for n in SAVINGS}


@pytest.mark.parametrize(
    "text", ["12.\n.22", "AB.\n.BB", "Cut 1\nAB.\n.BB", "1,2,0\n0,2,2", "x = 3, y = 2\nAB$.2B!"]
)
def test_values_are_kept(read, text):
    assert read(text) == [COLORED]


@pytest.mark.parametrize(
    ("text", "name", "grids"),
    [
        ("#\n\n##\n \n\nBar:\n###", "a.txt", [[[1]], [[1, 1]], [[1, 1, 1]]]),
        ("1x1-8 1x2-c\n0x0", "a.txt", [[[1]], [[1, 1]], []]),
        ("[[1]]\n[[1,1]]\n", "a.jsonl", [[[1]], [[1, 1]]]),
        ("[[[1]], [[1,1]]]", "a.json", [[[1]], [[1, 1]]]),
        ("o!\n\nx = 2, y = 1\n2o!", "a.rle", [[[1]], [[1, 1]]]),
        ("AB\n\nBA", "a.txt", [[[1, 2]], [[2, 1]]]),
        ("AAB\nAB\nAB", "a.txt", [[[1, 1, 2], [1, 2, 0], [1, 2, 0]]]),
        ("  ll\n   l", "a.txt", [[[12, 12], [0, 12]]]),
        ("YZ\nab", "a.txt", [[[25, 26], [27, 28]]]),
        ("1,0\n1,nan\n", "a.txt", [[[1, 0], [1, 0]]]),
        ("row,column\n0,0\n0,1", "a.csv", [[[1, 1]]]),
        ("x,y\n0,0\n0,1", "a.csv", [[[1], [1]]]),
        ("row,col,value\n0,0,1\n0,1,7", "a.csv", [[[1, 7]]]),
        ("row,col,value\n0,0,1\n1,1,7", "a.csv", [[[1, 0], [0, 7]]]),
        ("row;col\n-1;0\n0;0", "a.csv", [[[1], [1]]]),
        ("row,col,\n0,0,\n1,1,", "a.csv", [[[1, 0], [0, 1]]]),
        ("\tx\ty\n0\t5\t1\n1\t6\t1", "a.tsv", [[[1, 1]]]),
        ("#Life 1.06\n0 -1\n1 0", "a.lif", [[[1, 0], [0, 1]]]),
        ('[{"x": 4, "y": 1}, {"x": 5, "y": 1}]', "a.json", [[[1, 1]]]),
        ('{"tags": ["easy"], "a": ["AB", "AB"]}', "a.json", [[[1, 2], [1, 2]]]),
        ("ncols 2\nnrows 1\n3 -9999", "a.asc", [[[3, 0]]]),
        ("1,0\n\n\n0,1", "a.csv", [[[1, 0]], [[0, 1]]]),
        ("o3$o!", "a.txt", [[[1], [0], [0], [1]]]),
        ("x = 2, y = 2\no!", "a.rle", [[[1, 0], [0, 0]]]),
        ("x = 1, y = 1\n2o!", "a.rle", [[[1, 1]]]),
        ("x = 3, y = 1, rule = //256\npAXyO!", "a.rle", [[[25, 24, 255]]]),
        ("O\n\n!between\nO", "a.cells", [[[1], [0], [1]]]),
        ("1,1\n,\n1,1", "a.csv", [[[1, 1], [0, 0], [1, 1]]]),
        ("1\t1\n\t\n1\t1", "a.tsv", [[[1, 1], [0, 0], [1, 1]]]),
        ("12\n0\n3", "a.csv", [[[12], [0], [3]]]),
        ("##\n#.", "a.csv", [[[1, 1], [1, 0]]]),
        ("1 1\n1 1", "a.txt", [[[1, 1], [1, 1]]]),
        ("# #\n###", "a.txt", [[[1, 0, 1], [1, 1, 1]]]),
        ("X\nXX", "a.txt", [[[1, 0], [1, 1]]]),
        ("#-\n---\n-#", "a.txt", [[[1, 0, 0], [0, 0, 0], [0, 1, 0]]]),
        ("1\n10\n20", "a.csv", [[[1], [10], [20]]]),
        ("10 -2\n0.5 0", "a.txt", [[[10, -2], [0.5, 0]]]),
        ("9007199254740993,-9007199254740993", "a.csv", [[[2**53 + 1, -(2**53) - 1]]]),
    ],
)
def test_grids(read, text, name, grids):
    assert read(text, name) == grids


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no shapes"),
        ("ESS\nXX.\n.XX", "may be a title, or a row"),
        ("O\nOO.\n.OO", "may be a title, or a row"),
        ("1\n11\n01", "may be a title, or a row"),
        ("2\n\n##\n#.\n\n###", "line 1: '2' may be a number for the shapes below"),
        ("# two keys\n2\n\n2x2-e\n1x3-e", "line 2: '2' may be a number for"),
        ("1\n\n##\n#.\n\n2\n\n###", "line 1: '1' may be a number for"),
        ("0,1,2\n1,1,0", "may be the numbers of the columns"),
        ("A,B,C\n1,1,0\n2,0,1", "may be numbered by its first field"),
        ("# # #\n  #", "may be cells with spaces between"),
        ("#   ##\n#", "may be shapes side by side"),
        ("##\n\nThe end", "line 3: 'The end' is not"),
        ("\\documentclass{standalone}", "doesn't read LaTeX"),
        ("[M2] (golly)\n$$*", "macrocell"),
        ("[[1 1 0]\n [0 1 1]]", "as NumPy prints it"),
        ("[(0, 0), (0, 1)]", "a Python literal"),
        (b"caf\xe9\n##", "line 1 is not utf-8"),
        ("x,y\n1,1\n,2", "line 3: a cell needs 2 numbers"),
        ("x,y\n1,1\n2,NA", "line 3: a cell needs 2 numbers"),
        ("x,y\n0,1,1\n1,2,1", "line 2: a cell needs 2 numbers"),
        ("[[" + "9" * 5000 + "]]", "line 1: a number has more digits"),
        ("Title:\n/", "line 2: '/' is not a cell"),
        ("hello\n", "line 1: 'hello' is not"),
        ("#?#\n###", "line 1: '?'"),
        ("#abc#\n#####", "line 1: 'a'"),
        ("##\n\nTitle\n##\n#q", "line 5: 'q'"),
        ("!comment\nO.\n!comment\n.?", "line 4: '?'"),
        ("1x1-8\n2x3-c\n", "line 2: '2x3-c' is not"),
        ("1,0,1\n1,0\n", "line 2: 2 cells, but the first row has 3"),
        ("1 0 1\n1 0 1 1\n", "line 2: 4 cells"),
        ("1,oops,1\n1,0,1\n", "line 1: 'oops' is not a cell"),
        ("[[1, 0],\n [1, 0]\n", "line 3, column 1: not valid JSON"),
        ('{"a": [[1]],\n "b": [[1, 0],\n [1]]}', "line 3 (b[1]): this should be a row of 2"),
        ("[[1]]\n[[1,\nnull]]", "line 3 ([0][1]): a cell must be a number, not null"),
        ("x,o\no,x", "line 1: O may mean filled or empty"),
        ("##. the S piece\n.##", "line 1: 't'"),
        ("### the T piece\n.#.", "line 1: 't'"),
        ("##\n#.\n---\n###", "line 3: put a blank line between shapes"),
        ("##.\n.##\n2 2\n##\n##", "line 3: put a blank line between shapes"),
        ("0.5," + "9" * 400, "line 1: '9999"),
        ("[[NaN]]", "not NaN"),
        ("[" * 100_000, "nested too deeply"),
        ("#C\nx = 3\no!", "line 2: an RLE header"),
        ("x = 3, y = 3\no$\no?o!", "line 3: '?'"),
        ("x = 3, y = 3\no$\n2o", "line 3: the pattern ends without its '!'"),
        ("o$3!", "a count with nothing"),
        ("<svg></svg>", "SVG is read only"),
        (b"PK\x03\x04\x14\x00", "save a spreadsheet as CSV"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_faults_name_the_file_and_the_line(read, text, message):
    with pytest.raises(ValueError, match=r"shapes\.txt: ") as caught:
        read(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "x = 1000000, y = 1000000\no!",
        "99999999999999999999999o!",
        "o999999$999999o!",
        "x = 10000, y = 10000\n!\n" * 2,
        "20000x20000-z0",
        "#" * 20_000 + "\n#" * 20_000,
        "1," * 20_000 + "\n1," * 20_000,
        json.dumps(["#" * 20_000] + ["#"] * 20_000),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_a_small_file_cannot_unpack_past_the_limit(read, text):
    with pytest.raises(ValueError, match=r"150,000,000 cells|2\^53 cells"):
        read(text)


def test_a_number_apart_is_a_shape_unless_it_may_be_a_count(read):
    assert read("3\n\n##\n\n#") == [[[3]], [[1, 1]], [[1]]]
    assert read("1\n\n11\n\n111") == [[[1]], [[1, 1]], [[1, 1, 1]]]
    assert read("2\n\n##\n\n#", read_as="art") == [[[2]], [[1, 1]], [[1]]]
    assert read("2:\n\n##\n\n#") == [[[1, 1]], [[1]]]


@pytest.mark.parametrize("others", range(4))
def test_a_saved_shape_that_looks_like_a_count_reads_back(tmp_path, others):
    grids = [[[2]]] + [[[1, 1]]] * others
    sq.save([sq.Shape(grid, colors=True) for grid in grids], tmp_path / "a.txt")
    assert [(grid + 0).tolist() for grid in sq.read_grids(tmp_path / "a.txt").arrays] == grids


def test_a_blank_line_in_a_csv_file_may_be_a_slip(read):
    with pytest.raises(ValueError, match=r"line 3: .* may be a new grid"):
        read("1,0\n\n0,1\n0,1", "a.csv")
    assert read("1,0\n\n0,1\n0,1", "a.csv", read_as="table") == [[[1, 0], [0, 1], [0, 1]]]
    assert read("1,0\n\n0,1\n0,1", "a.csv", read_as="shapes") == [[[1, 0]], [[0, 1], [0, 1]]]


def test_names_say_where_each_grid_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pair = {"input": S, "output": COLORED}
    (tmp_path / "task.json").write_text("\n" + json.dumps({"train": [pair], "test": []}))
    (tmp_path / "two.txt").write_text("#\n\n##\n")
    (tmp_path / "two.jsonl").write_text('[[1]]\n{"grid": [[1]]}\n')
    (tmp_path / "one.txt").write_text("#\n")
    files = "task.json", "two.txt", "two.jsonl", "one.txt"
    assert [grid.name for file in files for grid in sq.read_grids(file)] == [
        "task.json:train[0].input",
        "task.json:train[0].output",
        "two.txt:line 1",
        "two.txt:line 3",
        "two.jsonl:line 1",
        "two.jsonl:line 2 grid",
        "one.txt",
    ]
    with pytest.raises(ValueError, match=r"2 shapes, not one .* line 3"):
        sq.read_grid("two.txt")


def test_a_source_may_be_the_shape_itself_unless_a_file_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sq.read_shapes("2x3-cc") == sq.read_shapes("110/011") == [sq.Shape(S)]
    (tmp_path / "2x3-cc").write_text("#")
    assert sq.read_shapes("2x3-cc") == [sq.Shape("#")]
    with pytest.raises(FileNotFoundError):
        sq.read_shapes("3x3-board.txt")


def test_grids_slice_like_a_list(tmp_path):
    (tmp_path / "a.txt").write_text("#\n\n##\n\n###\n")
    grids = sq.read_grids(tmp_path / "a.txt")
    assert [grid.array.size for grid in grids[1:]] == [2, 3]
    assert repr(grids) == f"<Grids: 3 from {tmp_path / 'a.txt'}>"


@pytest.mark.parametrize("art", ["XX./.XX", "12/.2"])
def test_art_that_could_be_a_path_gets_a_hint(art):
    with pytest.raises(ValueError, match="Art in place of a file takes"):
        sq.read_grids(art)


def test_plain_art_reads_as_it_does_with_trailing_spaces(read):
    rng = random.Random(1)
    sizes = [(rng.randint(1, 4), rng.randint(1, 4)) for _ in range(200)]
    text = "\n".join(
        "".join("".join(rng.choices("#.", k=columns)) + "\n" for _ in range(rows))
        for rows, columns in sizes
    )
    assert read(text) == read(text.replace("\n", " \n"))
    assert [(len(grid), len(grid[0])) for grid in read(text)] == sizes


@pytest.mark.parametrize(
    ("contents", "options", "grids"),
    [
        ("1,NA,255\n1,,255\n", {"background": 255}, [[[1, 0, 0], [1, 0, 0]]]),
        (
            "ncols 3\nnrows 1\nNODATA_value -9999\n1 -9999 1\n",
            {"background": -9999},
            [[[1, 0, 1]]],
        ),
        ('{"I": "###", "O": "##/##"}', {}, [[[1, 1, 1]], [[1, 1], [1, 1]]]),
        ("2x3-cc 1x3-e", {}, [[[1, 1, 0], [0, 1, 1]], [[1, 1, 1]]]),
        ("1\t1\n\n\t\n", {}, [[[1, 1]], [[]]]),
    ],
)
def test_nothing_is_dropped_or_filled(read, contents, options, grids):
    assert read(contents, **options) == grids


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        ('["##./.##", "110/011"]', "takes # and"),
        ('{"grid": [[1]], "grid": [[1, 1]]}', "two members of one name"),
        (json.dumps(["#" * 7200 + "/#" * 7199] * 3), "150,000,000"),
    ],
    ids=["other art", "one name", "vast"],
)
def test_json_that_would_lose_a_shape_or_fill_the_memory(read, contents, words):
    with pytest.raises(sq.RefusalError, match=words):
        read(contents)


def test_a_line_of_spaces_is_an_empty_row():
    assert sq.Shape("1 0\n \n0 1") == sq.Shape("#./../.#")


def test_large_integers_are_written_exactly_or_not_at_all(tmp_path):
    sq.save([[11111111111111111]], tmp_path / "a.csv")
    assert sq.read_grid(tmp_path / "a.csv").tolist() == [[11111111111111111]]
    for grids in ([[2**70, 1, 1]], [[[2**53 + 1, 1, 1]], [[0.5, 1, 1]]]):
        with pytest.raises(sq.RefusalError, match="exactly"):
            sq.save(grids, tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('1,2.5,0\n0,1,"1,200"\n', "'1,200' may be 1200, or 1.2"),
        ("1;2;0\n0;1;1,200\n", "'1,200' may be 1200, or 1.2"),
        ("1;2,5;0\n0;1;1.200\n", "'1.200' may be 1200, or 1.2"),
        ("x;y\n999;0\n1,000;0\n", "'1,000' may be 1000, or 1"),
        ('[["1","0","1,200"]]', "'1,200' may be 1200, or 1.2"),
        ('[["1.5","2.5"],["3.5","1.0"]]', "'1.5' may be a number, or a row of art"),
        ("value,row,col\n5,0,0\n5,1,0\n", "one cell of a list, or a row of a grid"),
        ("id,x,y\n7,0,0\n9,1,0\n", "one cell of a list, or a row of a grid"),
        ("x y height\n0 0 5\n1 0 7\n", "one cell of a list, or a row of a grid"),
    ],
)
def test_numbers_with_two_readings_are_refused(read, text, words):
    with pytest.raises(sq.RefusalError, match=words):
        read(text)


@pytest.mark.parametrize(
    ("text", "read_as", "grids"),
    [
        ("1;2,5;1,200\n", None, [[[1, 2.5, 1.2]]]),
        ("1,2,1.200\n", None, [[[1, 2, 1.2]]]),
        ("ncols 3\nnrows 1\n1,000 2,000 0\n", None, [[[1, 2, 0]]]),
        ('[["1.5","2.5"],["3.5","1.0"]]', "table", [[[1.5, 2.5], [3.5, 1]]]),
        ('[["1.5","2.5"]]', "art", [[[1, 0, 5], [2, 0, 5]]]),
        ('[{"color":5,"x":0,"y":0},{"color":7,"x":1,"y":0}]', None, [[[5, 7]]]),
        ("x,y,height\n0,0,5\n1,0,7\n", "cells", [[[5, 7]]]),
        ("x,y,height\n0,0,5\n1,0,7\n", "table", [[[0, 0, 5], [1, 0, 7]]]),
        ("w,x,y\n0,0,5\n1,0,7\n", None, [[[0, 0, 5], [1, 0, 7]]]),
    ],
)
def test_numbers_whose_reading_is_settled(read, text, read_as, grids):
    assert read(text, read_as=read_as) == grids


def test_a_background_keeps_huge_integers_whole(read):
    (grid,) = read(f"[[{2**64 + 1},0,2]]", background=2.0)
    assert sq.key(grid, colors=True) == sq.key([[2**64 + 1, 2]], colors=True)
    with pytest.raises(sq.RefusalError, match="must be a whole number"):
        read(f"[[{2**64 + 1},0,2]]", background=0.5)
