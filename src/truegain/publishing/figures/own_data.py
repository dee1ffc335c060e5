"""The tutorial's picture."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.image import imread

from truegain.publishing import style


def labelling_page() -> Figure:
    """A stored screenshot of `truegain audit demo`, so that building the book needs no browser."""
    picture = imread(Path(__file__).with_name("labelling_page.png"))
    figure, axes = style.subplots(height=4.0)
    axes.imshow(picture, interpolation="lanczos")
    axes.set_axis_off()
    return figure
