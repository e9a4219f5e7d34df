"""The radial support vector machine of Long et al. 2016, and the searches built on it."""
