//! Loads, resolves and validates forms.
