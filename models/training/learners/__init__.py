"""The kinds of model that a recipe can fit."""
