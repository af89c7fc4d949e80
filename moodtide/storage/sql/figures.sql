-- The columns that the views of prevalence share.
active_authors, positive_authors, rate, rate_low, rate_high, change, change_low, change_high,
corrected, corrected_low, corrected_high, reliability, suppressed, suppressed_because,
coverage, series_break, model
