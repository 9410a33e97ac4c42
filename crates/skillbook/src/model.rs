//! The language model that the host gave, or the one that the settings name.

use std::sync::Arc;

use skills_core::{Model, Problem};

use crate::{Result, Skillbook};

impl Skillbook {
    /// The language model, if one was given or configured. Nothing is sent yet.
    pub fn model(&self) -> Result<Option<Arc<dyn Model>>> {
        match (&self.0.model, &self.config().model.name) {
            (None, Some(name)) => Ok(Some(self.configured_model(name)?)),
            (given, _) => Ok(given.clone()),
        }
    }

    #[cfg(feature = "model")]
    fn configured_model(&self, name: &str) -> Result<Arc<dyn Model>, Problem> {
        use skills_model::{ChatModel, ChatSettings};

        let config = &self.config().model;
        let mut settings =
            config.base_url.iter().fold(ChatSettings::new(name), ChatSettings::base_url);
        if let Some(seconds) = config.timeout_seconds {
            settings = settings.timeout(std::time::Duration::from_secs(seconds));
        }
        let variable = config.api_key_env.as_deref().or(settings.key_variable());
        match variable.map(|variable| self.environment().variable(variable)) {
            Some(Some(key)) => settings = settings.key(key.to_string_lossy()),
            // The name is not repeated, since people put the key itself there.
            Some(None) if config.api_key_env.is_some() => {
                return Err(unusable("the variable that `api_key_env` names is not set"));
            }
            _ => {}
        }
        Ok(Arc::new(ChatModel::new(settings).map_err(|error| unusable(&error.to_string()))?))
    }

    #[cfg(not(feature = "model"))]
    fn configured_model(&self, _: &str) -> Result<Arc<dyn Model>, Problem> {
        Err(unusable("this build lacks the feature `model`"))
    }
}

fn unusable(cause: &str) -> Problem {
    Problem::error("unusable-model", cause, "see `[model]` in the configuration")
}
