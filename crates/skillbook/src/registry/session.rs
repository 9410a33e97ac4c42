//! What the registry adds to a conversation: consent, and word of skills that are gone.

use std::sync::Arc;

use skills_core::{Catalog, Lookup, Speaker, tool::Reply};
use skills_registry::{Consent, Decision};

use crate::{Error, Result, Session, Skillbook};

impl Session {
    /// Asks `consent` about the model's changes. Without it, they wait as proposals.
    #[must_use]
    pub fn with_consent(mut self, consent: Arc<dyn Consent>) -> Self {
        self.asker.consent = Some(consent);
        self
    }

    /// Gives the person's answer to the [proposal](Reply::proposal) that a call left, for a host
    /// that can only ask once the call has ended. The reply takes the place of that call's.
    pub async fn answer(
        &self,
        speaker: &Speaker,
        proposal: i64,
        decision: Decision,
    ) -> Result<Reply> {
        let changes = self.book.changes();
        let before = self.book.load_catalog().await.catalog;
        let call = changes.request(speaker, &before);
        let answer = changes.registry().answer(call, proposal, decision);
        let reply = answer.await.map_err(Error::Tool)?;
        if reply.ok && reply.proposal.is_none() {
            self.after_change(&before).await;
        }
        Ok(reply)
    }
}

/// The refusal for a skill that the library once had. It comes before any guess at a typo, since
/// a skill with a similar name must not be loaded in its place.
pub(crate) async fn refusal_if_archived(
    book: &Skillbook,
    catalog: &Catalog,
    name: &str,
) -> Option<Reply> {
    let name = name.trim().trim_start_matches(['$', '/']);
    if catalog.resolve(name).is_some() || matches!(catalog.find(name), Lookup::Disabled(_)) {
        return None;
    }
    let without_category = name.rsplit('/').next().unwrap_or(name);
    let is_meant = |skill: &&String| {
        skill.eq_ignore_ascii_case(name) || skill.eq_ignore_ascii_case(without_category)
    };
    for change in book.0.registry.history(None).await.ok()? {
        let Some(skill) = change.skills.iter().find(is_meant) else { continue };
        if catalog.resolve(skill).is_some() {
            return None;
        }
        return Some(Reply::refused(format!(
            "The skill {skill:?} was archived or removed. Its last change, number {}, was {:?}. \
            Go on without it, or ask the user to restore it.",
            change.id, change.summary
        )));
    }
    None
}
