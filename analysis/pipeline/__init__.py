"""From training samples to a frozen model: preprocessing, selection and the fitted classifier."""
