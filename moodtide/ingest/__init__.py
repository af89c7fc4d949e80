"""Sources in, pseudonymised posts out."""
