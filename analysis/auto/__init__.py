"""Method `auto`: a small panel and its calibrated linear score."""
