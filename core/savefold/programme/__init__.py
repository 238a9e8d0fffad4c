"""Objectives, teams, initiatives and their options."""
