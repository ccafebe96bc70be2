"""The functions behind `import hwperf`: they read arguments and call the model."""
