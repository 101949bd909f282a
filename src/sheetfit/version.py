__version__ = "0.6.0"

# Stored on the About sheet. It changes when a reader of older workbooks would need a migration.
FORMAT_VERSION = 1
