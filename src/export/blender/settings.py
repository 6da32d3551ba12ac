"""What differs from one script to the next. rigsmith writes these two lines in place of this module."""

# The GLB's path from the script.
MODEL = "face.glb"
# JSON: `poses` has a value of each control by name, and `take`, unless null, has a `name`, `seconds` and `frames`.
ACTIONS = '{"poses": {}, "take": null}'
