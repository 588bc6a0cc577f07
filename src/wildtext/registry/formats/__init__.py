"""One file for each format of registry.

To add a format, write a module here with `read(source)`, and put it in FORMATS. `read` gives None
for a file of another format, and otherwise its records, each made by `shapes.new_record`.
`openalex.py` is the one to copy for JSON or Parquet, and `mag.py` for lines of text.
"""

from wildtext.registry.formats import mag, openalex, own_table, ror

# Tried in turn. A user's own table comes last, since it takes any file.
FORMATS = (mag.read, ror.read, openalex.read, own_table.read)
