//! The one trait behind which every host stands.

use std::{
    fmt::Debug,
    path::{Path, PathBuf},
};

use serde_json::Value;
use skillbook::Environment;
use skills_core::{Entry, Problem};

use crate::{
    View,
    hook::{Answer, Caller, Event, protocol},
    setup::{Diagnosis, Plan, Setting},
    transcript::Listing,
};

/// What Skillbook must know of another agent to run inside it.
///
/// A host is a unit struct with a folder of its own under `src/hosts`, and an entry in
/// [`ALL`](crate::ALL). Any method may read files, and so block. None writes.
pub trait Host: Debug + Send + Sync {
    /// Its name on Skillbook's command line, such as `claude`.
    fn id(&self) -> &'static str;

    /// Its name for people, such as `Claude Code`.
    fn name(&self) -> &'static str;

    /// The folder of its settings for all projects.
    fn folder(&self, environment: &Environment) -> Option<PathBuf>;

    // Its skills.

    /// Adds its folders, its plugins and its user's switches to `view`.
    fn read_settings(&self, view: &mut View);

    /// Whether its model can load this very skill, under this name, by the host's own means.
    ///
    /// Such a skill is recalled as a pointer, so a wrong yes sends the model to a dead end.
    fn can_load(&self, view: &View, entry: &Entry) -> bool;

    /// Whether its tool knows the skills only as they were when it started.
    fn scans_once(&self) -> bool {
        false
    }

    /// Whether its model may read this file without asking. If not, a pointer names Skillbook's
    /// own tool.
    fn can_read(&self, _view: &View, _file: &Path) -> bool {
        true
    }

    /// The tool with which its model loads a skill. Without one, the model reads the file.
    fn skill_tool(&self) -> Option<&'static str> {
        None
    }

    /// Whether it puts this skill into the conversation itself, because `message` calls it.
    ///
    /// Skillbook then only counts the use, so a wrong yes loses the skill.
    fn expands(&self, _view: &View, _entry: &Entry, _message: &str) -> bool {
        false
    }

    /// The folder that it loads a project's skills from, or without a `project` the user's, if it
    /// does not read `.agents/skills`. A skill that an agent writes gets a link there.
    fn link_folder(&self, _environment: &Environment, _project: Option<&Path>) -> Option<PathBuf> {
        None
    }

    // Its hook.

    /// The directory that its session began in, if its hook's variables have it. An event's own
    /// may have followed the model's `cd`.
    fn project_directory(&self, _environment: &Environment) -> Option<PathBuf> {
        None
    }

    /// Whether the user's own settings run the hook, so that a project's copy of it must not.
    fn has_users_hook(&self, _environment: &Environment) -> bool {
        false
    }

    /// Whether a hook's input shows that this host sent it.
    fn has_sent(&self, input: &Value) -> bool;

    /// Whether it also runs the hooks that a project, or else the user, has for Claude Code.
    fn runs_claude_hooks(&self, _of_project: bool) -> bool {
        false
    }

    /// Whether a conversation may begin, or begin anew, with no event that takes context. The
    /// always-on skills then come with the first message.
    fn opens_with_message(&self) -> bool {
        false
    }

    /// What a hook's input means, or `None` if Skillbook has nothing to do for it.
    ///
    /// # Errors
    ///
    /// If the input is not one of this host's events.
    fn read_event(&self, input: &Value) -> Result<Option<Event>, Problem>;

    /// The document that gives `answer` to the host, if there is anything to say to `input`.
    /// Most hosts take the one that Claude Code defined.
    fn write_answer(&self, input: &Value, answer: &Answer) -> Option<Value> {
        protocol::write_answer(input, answer)
    }

    // Its MCP client.

    /// The longest reply of a tool that it gives its model whole, in bytes, if it has a limit.
    fn max_reply_bytes(&self, _environment: &Environment) -> Option<usize> {
        None
    }

    /// The id of the session that started an MCP server, if the server's variables have it.
    fn server_session(&self, _environment: &Environment) -> Option<String> {
        None
    }

    /// Who made a request to the MCP server, by the request's `_meta`.
    fn caller(&self, _meta: &Value) -> Option<Caller> {
        None
    }

    /// Whether it starts the MCP server without the user's variables.
    fn withholds_variables(&self) -> bool {
        false
    }

    // Its past sessions.

    /// The transcripts of its sessions, in every project. Only their beginnings are read.
    /// `None` if Skillbook cannot read this host's.
    fn transcripts(&self, _environment: &Environment) -> Option<Listing> {
        None
    }

    // Its set-up.

    /// Adds to `plan` the edits that register the hook and the MCP server, or that remove them.
    ///
    /// # Errors
    ///
    /// If one of its files cannot be read or understood.
    fn set_up(&self, plan: &mut Plan) -> Result<(), Problem>;

    /// The settings that shrink its own listing of skills as far as it allows, with every skill
    /// still callable.
    ///
    /// # Errors
    ///
    /// If its folder cannot be found.
    fn lean_settings(&self, _plan: &Plan) -> Result<Vec<Setting>, Problem> {
        Ok(Vec::new())
    }

    /// What to tell a user who asks for a lean listing, if no set-up can make it so.
    fn lean_advice(&self) -> String {
        format!("{} has no setting that shrinks its listing", self.name())
    }

    /// The setting that hides one of its skills everywhere, or in this project only, if it has one.
    fn hiding_setting(&self, _view: &View, _entry: &Entry, _in_project: bool) -> Option<Setting> {
        None
    }

    /// What its user must do before a new set-up takes effect.
    fn after_setup(&self) -> String {
        format!("Restart {} to use them.", self.name())
    }

    /// What of Skillbook is registered with it, and what is wrong with that.
    fn diagnose(&self, environment: &Environment) -> Diagnosis;
}
