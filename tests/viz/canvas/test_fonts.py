import pytest
from PIL import ImageFont

from viz.canvas.fonts import font_file, width_of


@pytest.mark.parametrize("bold", [False, True])
def test_the_table_has_the_fonts_own_widths(bold):
    font = ImageFont.truetype(font_file(bold), 1000)
    for character in [*map(chr, range(32, 127)), *"∂θδ×−₁²⋮→√éЖ"]:
        assert width_of(character, 1000, bold) == pytest.approx(font.getlength(character), abs=1)
