"""Typed cells to cost lines."""
