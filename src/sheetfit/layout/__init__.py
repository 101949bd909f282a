"""Sheet types that assign cell addresses to blocks."""
