//! How finely times are told apart.

/// Times that are this close are the same. It is far less than a frame.
pub const TIDY_MS: f64 = 0.002;

/// Drops the digits of a time that are finer than any frame.
pub fn tidy(ms: f64) -> f64 {
    (ms * 1000.0).round() / 1000.0 + 0.0
}
