//! Skillbook inside other agents, which it calls hosts.
//!
//! Knows nothing of terminals: it reads a host's settings and events, and returns values.
//!
//! | To | Use |
//! |---|---|
//! | name a host | [`find`], or [`ALL`] |
//! | see the skills as a host does | [`View`] |
//! | answer one of its hook's events | [`hook::Call`] and [`hook::Responder`] |
//! | register Skillbook with it, and check that | [`setup::Setup`] and [`Host::diagnose`] |
//! | learn from its past sessions, or replay them | [`history::Archive`] |
//! | hide a skill from it, or show it a new one | [`setup::Hiding`] and [`link_written_skills`] |
//! | add a host | [`Host`] |
//!
//! ```
//! use skillbook::{Config, Environment, Role, Skillbook, Speaker, State};
//! use skillbook_hosts::{
//!     View,
//!     hook::{Call, Options, Responder},
//! };
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let project = tempfile::tempdir()?;
//! # let folder = project.path().join(".claude/skills/rollback");
//! # std::fs::create_dir_all(&folder)?;
//! # std::fs::write(folder.join("SKILL.md"), "Use when a deploy must be rolled back.")?;
//! let input = r#"{"hook_event_name": "UserPromptSubmit", "prompt": "roll back the deploy"}"#;
//! let call = Call::read(input.as_bytes(), skillbook_hosts::find("claude"))?.ok_or("no event")?;
//!
//! let view = View::new(call.host(), &call.environment(Environment::new(&project)));
//! let builder = Skillbook::builder().state(State::Memory);
//! let options = Options::new(Speaker::new("local", Role::Owner));
//! let responder = Responder::open(view, builder, Config::default(), options).await?;
//!
//! let answer = responder.answer(call.event()).await;
//! assert!(answer.context.contains("Load it with the Skill tool."));
//! let output = call.output(&answer); // the JSON that the host expects back
//! # Ok(())
//! # }
//! ```

#[doc(hidden)]
pub mod draft;
pub mod history;
pub mod hook;
mod host;
mod hosts;
mod links;
mod plugins;
pub mod settings;
pub mod setup;
mod shell;
pub mod transcript;
mod view;

pub use host::Host;
pub use hosts::{ALL, find};
pub use links::link_written_skills;
pub use view::View;
