"""Writing runs and reading them back."""
