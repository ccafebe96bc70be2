"""The functions behind `import hwperf`. They parse their arguments and call the models."""
