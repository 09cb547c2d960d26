"""Only a photo's pixels are kept: no location, no other metadata, and nothing appended to it."""

from io import BytesIO
from typing import BinaryIO

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from countersign_contracts.language import _

CONTENT_TYPE = "image/jpeg"
MOST_MEGAPIXELS = 65
LONGEST_SIDE = 2048
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF")

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


class UnusablePhoto(Exception):
    """Its message is for the customer."""


def cleaned(upload: BinaryIO) -> bytes:
    """An upright JPEG. It takes up to a few seconds, so it belongs on another thread."""
    try:
        photo = _decoded(upload)
    except Image.DecompressionBombError:
        text = _("That photo has over {count} megapixels.")
        raise UnusablePhoto(text.format(count=MOST_MEGAPIXELS)) from None
    except UnidentifiedImageError:
        raise UnusablePhoto(_("That file is not a JPEG, PNG, WebP or HEIC photo.")) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):  # as each decoder has it
        raise UnusablePhoto(_("That photo is damaged or incomplete.")) from None
    jpeg = BytesIO()
    ImageOps.exif_transpose(photo).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


def _decoded(upload: BinaryIO) -> Image.Image:
    with Image.open(upload, formats=_FORMATS) as photo:
        if photo.width * photo.height > MOST_MEGAPIXELS * 1_000_000:
            raise Image.DecompressionBombError
        photo.thumbnail((LONGEST_SIDE, LONGEST_SIDE), reducing_gap=1)
        # A new image, because Pillow would write the old one's metadata again, or fail to.
        bare, pixels = Image.new("RGB", photo.size, "white"), photo.convert("RGBA")
        bare.paste(pixels, mask=pixels)
        bare.getexif()[ExifTags.Base.Orientation] = photo.getexif().get(ExifTags.Base.Orientation)
        return bare
