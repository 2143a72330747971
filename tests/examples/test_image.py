"""The pictures that examples/image writes, against NumPy."""

import os
import re
import subprocess

import numpy as np
import pytest

GAP = 4


def run_example(folder, contents=None):
    command = [os.environ["IMAGE_EXAMPLE"], folder]
    if contents is not None:
        (folder / "in.ppm").write_bytes(contents)
        command.append(folder / "in.ppm")
    return subprocess.run(command, capture_output=True, text=True)


def read_picture(path):
    _, size, white, samples = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(samples, ">u2" if int(white) > 255 else "u1").reshape(height, width, -1)


def check_model_input(folder, pixels, white):
    height, width = pixels.shape[:2]
    crop = pixels[height // 16 :, width // 16 :][: height - height // 8, : width - width // 8]
    mean, spread = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    expected = (crop[:, ::-1].astype(np.float32) / np.float32(white) - mean) / spread
    actual = np.fromfile(folder / "model_input.f32", np.float32)
    np.testing.assert_array_equal(actual, expected.transpose(2, 0, 1).ravel())


def check_pictures(folder, done, pixels, white=255):
    assert done.returncode == 0, done.stderr
    check_model_input(folder, pixels, white)
    mirrored = pixels[:, ::-1]
    np.testing.assert_array_equal(read_picture(folder / "mirrored.ppm"), mirrored)
    for channel, name in enumerate(["red", "green", "blue"]):
        plane = read_picture(folder / f"{name}.pgm")
        np.testing.assert_array_equal(plane, mirrored[..., [channel]])

    tile = int(re.search(r"tiles of (\d+)", done.stdout)[1])
    sheet = read_picture(folder / "tiles.ppm")
    y, x = (np.arange(n) + np.arange(n) // tile * GAP for n in pixels.shape[:2])
    expected = np.zeros_like(sheet)
    expected[np.ix_(y, x)] = mirrored
    np.testing.assert_array_equal(sheet, expected)


def test_draws_a_picture_if_given_none(tmp_path):
    done = run_example(tmp_path)
    pixels = read_picture(tmp_path / "original.ppm")
    assert (pixels != pixels[:, ::-1]).any()
    check_pictures(tmp_path, done, pixels)
    for op in ("flip", "split_with_sizes_copy", "tile_crop"):
        assert re.search(rf" {op}( +\d+\.\d+){{3}}\n", done.stdout)
    assert re.search(r"\nop by op +8 +8 .*\nfused +8 +1 ", done.stdout)


@pytest.mark.parametrize(
    ("magic", "height", "width", "white"),
    [("P6", 301, 259, 255), ("P6", 1, 1, 255), ("P6", 9, 70, 65535), ("P3", 7, 5, 1000)],
)
def test_reads_any_ppm(tmp_path, magic, height, width, white):
    pixels = np.random.default_rng(0).integers(0, white + 1, (height, width, 3))
    pixels.flat[0] = ord("\n")
    header = f"{magic} # An editor's name\r\n#\n{width}\t{height}# 9 9\n{white}\n"
    raw = pixels.astype(">u2" if white > 255 else "u1").tobytes()
    samples = raw if magic == "P6" else " ".join(map(str, pixels.flat)).encode()
    check_pictures(tmp_path, run_example(tmp_path, header.encode() + samples), pixels, white)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "not a PPM image"),
        (b"\x89PNG\r\n", "not a PPM image"),
        (b"P6 0 4 255\n", "width and height"),
        (b"P6 99999999999999999999 4 255\n", "width and height"),
        (b"P6 2 2 65536\n", "maximum value"),
        (b"P6 2 2 255\nabc", "ends before its last pixel"),
        (b"P3 1 1 15\n1 2 16", "a sample is missing, or"),
    ],
)
def test_says_what_is_wrong_and_writes_nothing(tmp_path, contents, cause):
    done = run_example(tmp_path, contents)
    assert done.returncode == 1
    assert re.search(rf"in\.ppm: .*{cause}", done.stderr)
    assert [path.name for path in tmp_path.iterdir()] == ["in.ppm"]
