from io import BytesIO

from PIL import ExifTags, Image
from pillow_heif import register_heif_opener

register_heif_opener()


def photo(format="JPEG", size=(80, 40), color="red", **saving):
    """Blue, with its top left quarter in `color`."""
    image, file = Image.new("RGB", size, "blue"), BytesIO()
    image.paste(color, (0, 0, size[0] // 2, size[1] // 2))
    image.save(file, format, **saving)
    return file.getvalue()


def from_a_phone(format="JPEG"):
    """Held upright, so stored on its side, and tagged with where it was taken."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSAreaInformation: "Secret Street"}
    return photo(format, exif=exif.tobytes(), comment="Secret Street", xmp=b"<x>Secret Street</x>")
