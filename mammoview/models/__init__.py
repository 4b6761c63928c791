"""Trained heads: fitting, predicting, calibrating and the model's file."""
