//! Collects the tools of every part that is switched on.

mod run;

use std::sync::Arc;

use skills_context::Verbs;
use skills_core::{Speaker, Tool};
use skills_tools::Toolbox;

pub(crate) use self::run::ToolRun;
use crate::{
    Skillbook, memory,
    registry::{self, Asker},
};

/// The tools that the host gave the [`Builder`](crate::Builder).
#[derive(Clone, Default)]
pub(crate) struct HostTools {
    /// Those that the profile may leave out.
    pub(crate) by_profile: Vec<Arc<dyn Tool>>,
    pub(crate) in_every_profile: Vec<Arc<dyn Tool>>,
}

impl Skillbook {
    pub(crate) fn toolbox(&self, asker: &Asker) -> Toolbox {
        let config = self.config();
        let mut tools = registry::tools(self, asker);
        tools.extend(memory::tools(self));
        tools.extend(self.0.host_tools.by_profile.iter().cloned());
        let mut toolbox = if config.addons.skills {
            // This adds the reading tools.
            Toolbox::new(config.tools.profile, tools)
        } else {
            Toolbox::of(config.tools.profile, tools)
        };
        for tool in &self.0.host_tools.in_every_profile {
            toolbox = toolbox.with(Arc::clone(tool));
        }
        toolbox
    }

    /// What the offered tools are called, for text that mentions them.
    pub fn verbs(&self, speaker: Option<&Speaker>) -> Verbs {
        let toolbox = self.toolbox(&Asker::default());
        let first_offered = |own_names: &[&str]| {
            own_names.iter().find_map(|name| toolbox.name_of(name)).map(str::to_owned)
        };
        let mut verbs = Verbs::default();
        verbs.load = first_offered(&["load_skill"]).unwrap_or(verbs.load);
        verbs.search = first_offered(&["skill_search", "skill_list"]);
        if speaker.is_none_or(Speaker::may_write) {
            verbs.create = first_offered(&["skill_create", "skill_save", "skill_set"]);
            verbs.update = first_offered(&["skill_update", "skill_save", "skill_set"]);
        }
        verbs
    }
}
