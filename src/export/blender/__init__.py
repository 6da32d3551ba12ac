"""Rebuilds a rigsmith face in Blender 4.4 or later: the model, a control board, and native drivers between the two.

Written by `rigsmith blender`. Run it once, from the Text Editor or as one of these:

    blender --python THIS.py
    blender --background --python THIS.py -- OUT.blend

The result needs no add-on and runs no Python. MIT or Apache-2.0, at your option.
"""
