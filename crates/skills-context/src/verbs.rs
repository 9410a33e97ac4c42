//! The tools that the text may tell a model to call.

/// The names of the tools that the model has. The text mentions no others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verbs {
    /// Loads a skill by name.
    pub load: String,
    /// Finds skills that the index leaves out.
    pub search: Option<String>,
    /// Saves a new skill.
    pub create: Option<String>,
    /// Changes a skill.
    pub update: Option<String>,
}

/// The reading tools, under their usual names.
impl Default for Verbs {
    fn default() -> Self {
        let load = "load_skill".to_owned();
        let search = Some("skill_search".to_owned());
        Self { load, search, create: None, update: None }
    }
}
