//! A host's own tools and stores.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use skillbook::{Builder, Config, Role, Session, Speaker, skills_tools::Profile};
use skills_core::{
    BoxError, Journal, Tool, async_trait,
    journal::{Event, MemoryJournal},
    tool::{Access, Context, Effect, Reply, Spec},
};

use crate::host::{ROLL_BACK, SkillFolder, owner};

/// A tool of this name and effect, for writers only.
struct Own(&'static str, Effect);

#[async_trait]
impl Tool for Own {
    fn spec(&self) -> Spec {
        Spec::new::<Map<String, Value>>(self.0, "The host's own.", self.1, Access::Writers)
    }

    async fn call(&self, _: Context<'_>, _: Value) -> Result<Reply, BoxError> {
        Ok(Reply::ok("from the host"))
    }
}

async fn session_under(profile: Profile, builder: Builder) -> Session {
    let mut config = Config::default();
    config.tools.profile = profile;
    builder.config(config).open().await.unwrap().session("chat").await.unwrap()
}

fn names(session: &Session, speaker: &Speaker) -> Vec<String> {
    session.tools(speaker).into_iter().map(|spec| spec.name).collect()
}

#[tokio::test]
async fn a_profile_leaves_a_hosts_tool_out_unless_it_is_for_every_profile() {
    let folder = SkillFolder::new();
    let builder = folder
        .builder()
        .tool(Own("own_reader", Effect::Reads))
        .tool(Own("own_writer", Effect::Adds))
        .tool_in_every_profile(Own("own_pager", Effect::Adds));
    for &profile in Profile::ALL {
        let expected: &[&str] = match profile {
            Profile::Default | Profile::Compact => &["own_reader", "own_writer", "own_pager"],
            Profile::ReadOnly => &["own_reader", "own_pager"],
            _ => &["own_pager"],
        };
        let session = session_under(profile, builder.clone()).await;
        let mut offered = names(&session, &owner());
        offered.retain(|name| name.starts_with("own_"));
        assert_eq!(offered, expected, "{profile}");

        assert!(session.call(&owner(), "own_pager", json!({})).await.unwrap().ok);
        let member = Speaker::new("u2", Role::Member);
        assert!(!session.call(&member, "own_pager", json!({})).await.unwrap().ok);
    }
}

#[tokio::test]
async fn a_tool_for_every_profile_replaces_one_of_its_name() {
    let folder = SkillFolder::new();
    let builder = folder.builder().tool_in_every_profile(Own("load_skill", Effect::Reads));
    let session = session_under(Profile::Minimal, builder).await;
    assert_eq!(names(&session, &owner()), ["load_skill"]);
    let reply = session.call(&owner(), "load_skill", json!({"name": "minutes"})).await.unwrap();
    assert_eq!(reply.content, "from the host");
}

#[tokio::test]
async fn two_skillbooks_with_one_journal_share_a_session() {
    let folder = SkillFolder::new();
    let journal = Arc::new(MemoryJournal::default());
    let builder = folder.builder().journal(journal.clone());
    let first = session_under(Profile::Default, builder.clone()).await;
    let second = session_under(Profile::Default, builder).await;

    assert_eq!(first.turn(&owner(), ROLL_BACK).await.unwrap().skills, ["rollback"]);
    assert!(second.turn(&owner(), ROLL_BACK).await.unwrap().skills.is_empty());
    assert!(journal.session(first.key()).await.unwrap().events.contains(&Event::Turn));
}

#[cfg(feature = "registry")]
#[tokio::test]
async fn proposals_go_to_the_given_registry_store() {
    let folder = SkillFolder::new();
    let store = Arc::new(skillbook::skills_registry::store::MemoryStore::default());
    let builder = folder.builder().registry_store(store);
    let session = session_under(Profile::Default, builder.clone()).await;
    let reply = session.call(&owner(), "skill_delete", json!({"name": "minutes"})).await.unwrap();
    assert!(reply.proposal.is_some(), "{}", reply.content);

    let other = builder.open().await.unwrap();
    assert_eq!(other.changes().registry().proposals().await.unwrap().len(), 1);
}

#[cfg(feature = "feedback")]
#[tokio::test]
async fn thumbs_go_to_the_given_feedback_store() {
    let folder = SkillFolder::new();
    let store = Arc::new(skillbook::skills_feedback::MemoryStore::default());
    let builder = folder.builder().feedback_store(store);
    let session = session_under(Profile::Default, builder.clone()).await;
    session.turn(&owner(), ROLL_BACK).await.unwrap();
    session.rate(&owner(), skillbook::Thumb::Down, "we never rebuild").await.unwrap();

    let other = builder.open().await.unwrap();
    assert_eq!(other.learning().feedback(&owner()).await.unwrap().len(), 1);
}
