//! The tools with which a model reads skills, and any [`Tool`](skills_core::Tool) in the shape
//! that a provider wants.
//!
//! Knows no provider's client: definitions are JSON, and so are the arguments of a call.
//!
//! - A [`Toolbox`] offers tools and calls them by name. It starts with [`LoadSkill`],
//!   [`SkillSearch`] and [`SkillList`].
//! - Its [`Profile`] decides which tools are offered, and under which names.
//! - A [`Format`] shapes their definitions for one provider.
//!
//! ```
//! use serde_json::json;
//! use skills_core::{Catalog, Role, Skill, Speaker, tool::Context};
//! use skills_tools::{Format, Profile, Toolbox};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), skills_core::BoxError> {
//! let catalog: Catalog = [Skill::from_text("deploy", "Ship from a tag.")?].into_iter().collect();
//! let speaker = Speaker::new("u1", Role::Member);
//! let tools = Toolbox::new(Profile::Default, []);
//!
//! let definition = Format::Anthropic.shape(&tools.specs(&speaker)[0]);
//! assert_eq!(definition["name"], "load_skill");
//!
//! let context = Context::new(&speaker, &catalog, jiff::Timestamp::now());
//! let reply = tools.call(context, "load_skill", json!({"name": "Deploy"})).await?;
//! assert!(reply.content.contains("Ship from a tag."));
//! # Ok(())
//! # }
//! ```

mod blocking;
mod compact;
mod format;
mod list;
mod load;
mod page;
mod profile;
mod row;
mod search;
mod toolbox;

pub use format::Format;
pub use list::SkillList;
pub use load::LoadSkill;
pub use profile::Profile;
pub use search::SkillSearch;
pub use toolbox::Toolbox;
