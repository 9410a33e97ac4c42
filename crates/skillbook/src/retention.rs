//! What leaves the state: raw events after 90 days, and a speaker's records when they ask.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use skills_core::StoreError;

use crate::{Result, Skillbook};

const DAY: i64 = 86_400;
const KEPT_FOR: SignedDuration = SignedDuration::from_secs(90 * DAY);

/// How much of a speaker's was erased.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Erased {
    /// Remembered facts.
    pub facts: u64,
    /// Thumbs and corrections.
    pub feedback: u64,
    /// Prompts that were kept because they led to a skill's use.
    pub prompts: u64,
}

impl Skillbook {
    /// Erases all that the speaker with this id said, in every scope and whichever addons are on.
    /// If it fails, some of it may be left: call it again.
    #[cfg_attr(not(any(feature = "memory", feature = "feedback")), expect(unused))]
    pub async fn erase_speaker(&self, id: &str) -> Result<Erased> {
        let mut erased = Erased::default();
        #[cfg(feature = "memory")]
        {
            erased.facts = self.memory().erase(id).await?;
        }
        #[cfg(feature = "feedback")]
        {
            let everything = skills_feedback::store::Forget::Speaker(id.to_owned());
            let gone = self.feedback_store().forget(&everything).await?;
            (erased.feedback, erased.prompts) = (gone.feedback, gone.prompts);
        }
        Ok(erased)
    }

    /// Drops old events and idle sessions, and keeps their totals. Every turn calls this, but the
    /// cutoff moves only at midnight UTC, so that one turn a day has anything to do.
    pub(crate) async fn fold(&self) -> Result<(), StoreError> {
        let midnight = Timestamp::from_second(self.now().as_second().div_euclid(DAY) * DAY);
        let Ok(cutoff) = midnight.and_then(|midnight| midnight.checked_sub(KEPT_FOR)) else {
            return Ok(());
        };
        #[cfg(feature = "feedback")]
        self.feedback_store().fold(cutoff).await?;
        self.journal().fold(cutoff).await
    }
}
