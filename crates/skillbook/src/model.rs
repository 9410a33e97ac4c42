//! The language model that the host gave, or the one that the settings name.

use std::sync::Arc;

use skills_core::{Model, Problem};

use crate::{Result, Skillbook, config::ModelCommand};

impl Skillbook {
    /// The language model, if one was given or configured. Nothing is sent yet.
    pub fn model(&self) -> Result<Option<Arc<dyn Model>>> {
        if let Some(command) = self.model_command() {
            return Ok(Some(self.command_model(command)?));
        }
        match (&self.0.model, &self.config().model.name) {
            (None, Some(name)) => Ok(Some(self.configured_model(name)?)),
            (given, _) => Ok(given.clone()),
        }
    }

    /// The agent that serves as the [model](Self::model), if one does. Its calls spend the user's
    /// plan, so tell them how many there will be.
    pub fn model_command(&self) -> Option<ModelCommand> {
        self.config().model.command.filter(|_| self.0.model.is_none())
    }

    #[cfg(feature = "model")]
    fn command_model(&self, command: ModelCommand) -> Result<Arc<dyn Model>, Problem> {
        use skills_model::{Agent, CommandModel};

        let config = &self.config().model;
        if config.base_url.is_some() || config.api_key_env.is_some() {
            return Err(unusable("`command` cannot be set beside `base_url` or `api_key_env`"));
        }
        let name = command.as_str();
        let Some(program) = self.environment().which(name) else {
            return Err(unusable(&format!(
                "the model is the program `{name}`, which is not on PATH"
            )));
        };
        let agent = match command {
            ModelCommand::Claude => Agent::Claude,
            ModelCommand::Codex => Agent::Codex,
            ModelCommand::Gemini => Agent::Gemini,
        };
        let mut model = CommandModel::new(agent, self.environment().resolve(program));
        if let Some(name) = &config.name {
            model = model.name(name);
        }
        if let Some(seconds) = config.timeout_seconds {
            model = model.timeout(std::time::Duration::from_secs(seconds));
        }
        Ok(Arc::new(model))
    }

    #[cfg(not(feature = "model"))]
    fn command_model(&self, _: ModelCommand) -> Result<Arc<dyn Model>, Problem> {
        Err(unusable("this build lacks the feature `model`"))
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
