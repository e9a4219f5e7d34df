"""The lasso and the elastic net, for every kind of outcome."""
