"""mammoview render IMAGE -o OUT.png"""

import argparse
from pathlib import Path

from mammoview.cli.output import Output
from mammoview.core.errors import InputError
from mammoview.core.files import atomic_write
from mammoview.core.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE", help="a DICOM, PGM, PNG, TIFF or JPEG file")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png", help="the PNG to write")
    parser.add_argument("--tone", metavar="NAME", help="one of the tones that `info` lists (default: the first)")
    parser.add_argument("--frame", type=int, default=0, metavar="N", help="of a multi-frame image, counted from 0")


def run(arguments: argparse.Namespace, progress: Progress) -> Output:
    import imagecodecs

    from mammoview.imaging.reading import read_mammogram

    image, output = arguments.image, arguments.output
    if output.exists() and output.samefile(image):
        raise InputError(f"{output}: this is the source image; choose another name for the PNG.")
    mammogram = read_mammogram(image, arguments.frame)
    tone = mammogram.tone
    if arguments.tone:
        named = [tone for tone in mammogram.tones if tone.name.casefold() == arguments.tone.casefold()]
        if not named:
            names = ", ".join(tone.name for tone in mammogram.tones)
            raise InputError(f"{image}: there is no tone '{arguments.tone}'. Choose from: {names}.")
        tone = named[0]
    with atomic_write(output) as stream:
        stream.write(imagecodecs.png_encode(tone.table()[mammogram.pixels], level=1))
    text = f"Wrote {output} in the tone {tone.name}."
    if mammogram.header.for_processing:
        text += " The image is For Processing: not meant for reading."
    rows, columns = mammogram.pixels.shape
    return Output(text, {"output": str(output), "rows": rows, "columns": columns, "tone": tone.name})
