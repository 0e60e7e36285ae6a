"""Every input: tables and their designs, lists, edges and settings."""
