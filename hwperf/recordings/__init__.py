"""Recordings of measured times: how they are taken, stored, read and compared with the model."""
