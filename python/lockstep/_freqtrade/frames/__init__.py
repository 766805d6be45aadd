"""Stands for the Series and DataFrames of pandas, and for the arrays of NumPy."""
