import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import squarus as sq

MASK = np.zeros((7, 8), bool)
MASK[2, 2:5] = MASK[3:5, 2] = MASK[5, 6] = True
RED, BLUE = 0x1FF0000, 0x10000FF


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def npy(array, **options):
    file = io.BytesIO()
    np.save(file, array, **options)
    return file.getvalue()


def painted(ink, paper):
    mask = MASK[..., None] if isinstance(ink, tuple) else MASK
    return Image.fromarray(np.where(mask, ink, paper).astype(np.uint8))


@pytest.mark.parametrize("format", ["PNG", "PPM", "GIF", "BMP", "TIFF"])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
@pytest.mark.parametrize(("ink", "paper"), [(0, 255), (255, 0)])
def test_dark_on_light_and_light_on_dark(read, format, mode, ink, paper):
    image = painted(ink, paper).convert("RGB" if (format, mode) == ("PPM", "P") else mode)
    is_white_in_pbm = (format, mode, ink) == ("PPM", "1", 255)
    assert read(saved(image, format)) == [(is_white_in_pbm != MASK).tolist()]


def test_plain_pbm(read):
    assert read("P1\n# dot\n3 3\n0 0 0\n0 1 0\n0 0 0\n") == [[[0, 0, 0], [0, 1, 0], [0, 0, 0]]]


@pytest.mark.parametrize("ink", [(0, 0, 0, 255), (255, 255, 255, 255)])
def test_whatever_is_transparent_is_background(read, ink):
    pixels = np.random.default_rng(1).integers(256, size=(*MASK.shape, 4), dtype=np.uint8)
    pixels[..., 3] = 0
    pixels[MASK] = ink
    assert read(saved(Image.fromarray(pixels))) == [MASK.tolist()]


def test_a_palette_with_a_transparent_entry(read):
    image = Image.fromarray(MASK.astype(np.uint8))
    image.putpalette([255, 0, 0, 255, 0, 0])
    for format in "PNG", "GIF":
        assert read(saved(image, format, transparency=0)) == [(MASK * RED).tolist()]


def test_flat_colors_are_kept_and_mean_the_same_in_every_file(read):
    image = painted((255, 0, 0), (250, 240, 200))
    image.putpixel((6, 5), (0, 0, 255))
    expected = MASK * RED
    expected[5, 6] = BLUE
    assert read(saved(image)) == read(saved(image.quantize(), "GIF")) == [expected.tolist()]
    assert read(saved(image), tones="two") == [MASK.tolist()]


@pytest.mark.parametrize(("dtype", "count"), [(np.uint8, 5), (np.uint8, 250), (np.uint16, 900)])
def test_a_mask_keeps_its_labels(read, dtype, count):
    labels = np.random.default_rng(2).integers(count, size=(30, 30)).astype(dtype)
    labels = np.pad(labels.repeat(3, 0).repeat(3, 1), 1)
    assert read(saved(Image.fromarray(labels))) == [labels.tolist()]


def test_one_pixel_of_many_colors_a_cell_is_not_a_photograph(read):
    rng = np.random.default_rng(3)
    colors = rng.integers(1, 256, size=(10, 3), dtype=np.uint8)
    cells = np.pad(rng.integers(10, size=(30, 30)), 1)
    (grid,) = read(saved(Image.fromarray(colors[cells])))
    assert len(np.unique(grid)) == 10


def disc():
    large = Image.new("L", (320, 320))
    ImageDraw.Draw(large).ellipse((60, 50, 250, 270), 255)
    return large.reduce(8)


def lettering():
    image = Image.new("L", (200, 60))
    ImageDraw.Draw(image).text((8, 8), "Squarus", 255, ImageFont.load_default(36))
    return image


@pytest.mark.parametrize("cover", [disc(), lettering(), disc().filter(ImageFilter.GaussianBlur(1))])
@pytest.mark.parametrize(
    ("ink", "paper"),
    [("black", "white"), ("white", "black"), ("yellow", "white"), ("red", "green"), ("red", None)],
)
def test_smooth_edges_are_split_near_half_way(read, cover, ink, paper):
    image = Image.new("RGBA", cover.size, ink)
    if paper:
        image = Image.composite(image, Image.new("RGBA", cover.size, paper), cover)
    else:
        image.putalpha(cover)
    (grid,) = np.array(read(saved(image)))
    assert grid.max() == 1
    assert grid[np.array(cover) > 160].all()
    assert not grid[np.array(cover) < 95].any()
    assert len(np.unique(read(saved(image), tones="all"))) > 2 or paper is None


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_a_noisy_photograph_is_split(read, format):
    mask = MASK.repeat(12, 0).repeat(12, 1)
    noise = np.random.default_rng(4).normal(0, 6, (*mask.shape, 3))
    pixels = np.where(mask[..., None], (60, 50, 40), (200, 190, 170)) + noise
    assert read(saved(Image.fromarray(pixels.astype(np.uint8)), format)) == [mask.tolist()]


def test_frames_and_orientation(read):
    first, second = painted(0, 255), painted(0, 255).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    film = saved(first, "GIF", save_all=True, append_images=[second])
    assert read(film) == [MASK.tolist(), MASK[::-1].tolist()]
    exif = Image.Exif()
    exif[0x0112] = 6  # Show turned a quarter clockwise.
    assert read(saved(first, exif=exif)) == [np.rot90(MASK, -1).tolist()]


@pytest.mark.parametrize("side", [13_000, 100_000])
def test_a_picture_past_the_limit_is_refused_from_its_header(read, side):
    data = bytearray(saved(painted(0, 255)))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(ValueError, match="150,000,000 cells"):
        read(data)


@pytest.mark.parametrize(
    "data",
    [saved(disc())[:-100], saved(disc(), "GIF")[:-1] + b",\0", b"P1 2 2 0 1 0"],
    ids=["PNG", "GIF", "PBM"],
)
def test_a_cut_picture_is_an_error(read, data):
    with pytest.raises(ValueError, match="damaged"):
        read(data)


@pytest.mark.parametrize("dtype", ["?", "u1", ">i4", "<f8", "f2"])
@pytest.mark.parametrize("order", "CF")
def test_npy(read, dtype, order):
    assert read(npy(MASK.astype(dtype, order))) == [MASK.tolist()]
    assert read(npy(np.array([MASK, ~MASK], dtype, order=order))) == [
        MASK.tolist(),
        (~MASK).tolist(),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (npy(np.array([[{}]]), allow_pickle=True), "numbers or Booleans, not object"),
        (npy(np.array([["#"]])), "numbers or Booleans"),
        (npy(np.ones(3)), "2 dimensions"),
        (npy(np.full((1, 1), np.nan)), "NaN"),
        (npy(np.empty((10**12, 0, 0))), "no cells"),
        (npy(np.empty((10**12, 0))), "no cells"),
        (npy(MASK)[:-1], "too short"),
        (npy(MASK)[:20], "damaged"),
        (npy(MASK).replace(b"(7, 8), }      ", b"(7, 8000000), }"), "too short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_npy(read, data, message):
    with pytest.raises(ValueError, match=message):
        read(data)


@pytest.mark.filterwarnings("error")
def test_a_damaged_picture_gives_one_message(read):
    file = io.BytesIO()
    Image.new("L", (4, 4)).save(file, "TIFF")
    with pytest.raises(ValueError, match=r"shapes\.txt: "):
        read(file.getvalue()[:50])


def test_a_picture_with_no_margin_needs_its_background(read):
    for shape in sq.polyominoes(5):
        for scale in 1, 20:
            mask = shape.array.repeat(scale, 0).repeat(scale, 1)
            data = saved(Image.fromarray(~mask).convert("RGB"))
            with pytest.raises(ValueError, match="give --background"):
                read(data)
            assert read(data, background="white") == [mask.tolist()]


@pytest.mark.parametrize("scale", [1, 3])
def test_pixel_art_in_six_grays_is_read_exactly(read, scale):
    for seed in range(40):
        levels = np.pad(np.random.default_rng(seed).integers(6, size=(8, 8)), 1)
        levels = levels.repeat(scale, 0).repeat(scale, 1)
        gray = 255 - 51 * levels
        expected = (0x1000000 + 0x10101 * gray) * (levels > 0)
        assert read(saved(Image.fromarray(gray.astype(np.uint8)))) == [expected.tolist()]


def test_a_pale_object_needs_a_threshold(read):
    cover = np.array(disc(), float)
    data = saved(Image.fromarray((255 - np.hstack([cover, cover / 8])).astype(np.uint8)))
    with pytest.raises(ValueError, match="give --threshold"):
        read(data)
    assert len(sq.census(read(data, threshold=240)[0]).objects) == 2


def test_pillows_one_bit_array_is_saved_as_bits(tmp_path):
    sq.save(np.asarray(Image.fromarray(np.eye(2, dtype=bool))), tmp_path / "a.json")
    assert (tmp_path / "a.json").read_text() == "[[1,0],[0,1]]\n"


def test_black_is_a_color_beside_a_transparent_level(tmp_path):
    Image.fromarray(np.array([[0, 65535, 9]], np.uint16)).save(
        tmp_path / "a.png", transparency=65535
    )
    assert sq.key(sq.read_grid(tmp_path / "a.png")) == sq.key("#.#")


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.npy"])
def test_a_background_means_the_same_in_every_format(tmp_path, name):
    sq.save("12/.2", tmp_path / name)
    assert sq.read_grid(tmp_path / name, background=2).tolist() == [[1, 0], [2, 0]]


def test_a_background_rounds_no_color(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[2**63 + 1, 2**63 + 2, 7]], np.uint64))
    assert sq.read_grid(tmp_path / "a.npy", background=7).tolist() == [[2**63 + 1, 2**63 + 2, 0]]


def test_a_background_may_name_the_transparent_level(read):
    picture = saved(Image.fromarray(np.array([[0, 300, 900]], np.uint16)), transparency=300)
    assert read(picture) == read(picture, background=300) == [[[300, 0, 900]]]


@pytest.mark.parametrize("shape", [(True, 2), (0, 2**63), (0, 2**40, 2**40), (-1, -2)])
def test_a_shape_that_no_array_has(read, shape):
    file = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(sq.RefusalError, match="header is damaged"):
        read(file.getvalue() + bytes(16))


def test_a_tiff_with_more_rows_than_its_strips(read):
    height = struct.Struct("<HHII")
    picture = saved(painted(255, 0), "TIFF")
    with pytest.raises(sq.RefusalError, match="strips don't fill it"):
        read(picture.replace(height.pack(257, 4, 1, 7), height.pack(257, 4, 1, 70)))


def test_a_tiff_whose_strip_is_past_any_file(read):
    picture = saved(painted(255, 0), "TIFF", big_tiff=True)
    start = picture.index(struct.pack("<HHQ", 273, 4, 1))
    entry = struct.pack("<HHQQ", 273, 16, 1, 2**64 - 1)
    with pytest.raises(sq.RefusalError, match=r"damaged: .*too large"):
        read(picture[:start] + entry + picture[start + len(entry) :])
