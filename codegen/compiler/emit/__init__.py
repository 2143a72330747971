"""Writes typed expressions and statements as C."""
