import pytest


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_comments_are_kept_as_they_are(run, tmp_path, encoding):
    path = tmp_path / "b000105.txt"
    path.write_text("# René\f1999\n1 1\n", encoding)
    assert run("count", "2", "-o", path).exit_code == 0
    assert path.read_text("utf-8") == "# René\f1999\n1 1\n2 1\n"


@pytest.mark.parametrize(
    ("old", "words"),
    [
        (b"# Ren\xe9\n1 1\n", "b000105.txt: line 1 is not utf-8"),
        (b"1 1\n7 107\n", "has 107 at size 7, but the count is 108"),
    ],
    ids=["another encoding", "another sequence, with a gap"],
)
def test_a_doubtful_file_is_left_alone(run, tmp_path, old, words):
    path = tmp_path / "b000105.txt"
    path.write_bytes(old)
    assert words in run("count", "5..6", "-o", path).stderr
    assert path.read_bytes() == old
