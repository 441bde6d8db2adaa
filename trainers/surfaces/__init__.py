"""Fits the heads of the default surface model."""
