"""Forecasts of unit prices from prices that were really agreed."""
