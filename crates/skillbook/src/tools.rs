//! Collects the tools of every part that is switched on.

use skills_context::Verbs;
use skills_core::Speaker;
use skills_tools::Toolbox;

use crate::Skillbook;

/// Whom the writing tools ask for consent.
#[derive(Clone, Default)]
pub(crate) struct Asker {
    #[cfg(feature = "registry")]
    pub(crate) consent: Option<std::sync::Arc<dyn skills_registry::Consent>>,
}

impl Skillbook {
    #[cfg(not(feature = "registry"))]
    fn writing_tools(&self, _: Asker) -> Vec<std::sync::Arc<dyn skills_core::Tool>> {
        Vec::new()
    }

    pub(crate) fn toolbox(&self, asker: Asker) -> Toolbox {
        let config = self.config();
        let mut tools = self.writing_tools(asker);
        #[cfg(feature = "memory")]
        tools.extend(self.memory_tools());
        tools.extend(self.0.host_tools.iter().cloned());
        if config.addons.skills {
            Toolbox::new(config.tools.profile, tools)
        } else {
            Toolbox::of(config.tools.profile, tools)
        }
    }

    /// What the offered tools are called, for text that mentions them.
    pub fn verbs(&self, speaker: Option<&Speaker>) -> Verbs {
        let toolbox = self.toolbox(Asker::default());
        let first = |own_names: &[&str]| {
            own_names.iter().find_map(|name| toolbox.name_of(name)).map(str::to_owned)
        };
        let mut verbs = Verbs::default();
        verbs.load = first(&["load_skill"]).unwrap_or(verbs.load);
        verbs.search = first(&["skill_search", "skill_list"]);
        if speaker.is_none_or(Speaker::may_write) {
            verbs.create = first(&["skill_create", "skill_save", "skill_set"]);
            verbs.update = first(&["skill_update", "skill_save", "skill_set"]);
        }
        verbs
    }
}
