"""Devices, timers and power. What runs on them is each operation's own business."""
