//! Chances and log-odds.

/// The chance that these log-odds stand for.
pub(crate) fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The log-odds of a chance. They are infinite for 0 and for 1.
pub(crate) fn logit(chance: f32) -> f32 {
    (chance / (1.0 - chance)).ln()
}
