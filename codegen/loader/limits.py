"""What a schema file may ask of the generator. docs/schema.md states each of these."""

# A file's includes count towards its size.
FILE_BYTES = 8 * 1024 * 1024
LINES = 200_000
FILES = 256
NESTING = 32
TEXT_LENGTH = 16_384

# With every alias written out.
VALUES = 400_000
CHARACTERS = 8 * 1024 * 1024

NAME_LENGTH = 100
ARGUMENTS = 64
PATTERNS_PER_OP = 64

EXAMPLE_RANK = 16
EXAMPLE_ELEMENTS = 65_536
EXAMPLE_ELEMENTS_PER_FILE = 2_000_000

# The file is parsed again after each.
SYNTAX_ERRORS = 20
