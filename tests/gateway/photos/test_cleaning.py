from io import BytesIO

import pytest
from PIL import ExifTags, Image

from countersign_gateway.photos.cleaning import UnusablePhoto, cleaned
from tests.support.photos import from_a_phone, photo


def saved(image):
    file = BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def kept(upload):
    return Image.open(BytesIO(cleaned(BytesIO(upload))))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_a_phone_s_photo_is_kept_upright_and_without_its_location(format):
    upload = from_a_phone(format)

    image = kept(upload)

    assert (image.format, image.size) == ("JPEG", (40, 80))
    assert image.getpixel((30, 20)) == pytest.approx((255, 0, 0), abs=30)
    assert b"Secret" in upload
    assert b"Secret" not in cleaned(BytesIO(upload))


def test_metadata_of_the_wrong_type_does_not_stop_a_photo():
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Make: "Phone"})
    make, resolution = b"\x01\x0f\x00\x02", b"\x01\x1a\x00\x02"

    assert kept(photo(exif=exif.tobytes().replace(make, resolution))).size == (40, 80)


def test_a_large_photo_is_scaled_down():
    assert kept(photo(size=(4032, 3024))).size == (2048, 1536)


def test_what_was_transparent_is_white():
    assert kept(saved(Image.new("RGBA", (8, 8)))).getpixel((4, 4)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "not a JPEG"),
        (lambda: b'<svg xmlns="http://www.w3.org/2000/svg"/>', "not a JPEG"),
        (lambda: photo("TIFF"), "not a JPEG"),
        (lambda: photo(size=(800, 400))[:2000], "incomplete"),
        (lambda: photo("HEIF")[:-20], "incomplete"),
        (lambda: saved(Image.new("1", (9000, 8000))), "65 megapixels"),
    ],
)
def test_anything_else_is_refused_with_its_cause(make, cause):
    with pytest.raises(UnusablePhoto, match=cause):
        kept(make())
