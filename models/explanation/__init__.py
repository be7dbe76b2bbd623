"""Shapley explanations of predictions: exact where the model's structure allows, and sampled otherwise."""
