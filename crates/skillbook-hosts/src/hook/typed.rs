//! Tells what a person typed from what a host sends in their name.

/// How the prompts begin that a host writes itself.
const MACHINE_MADE: &[&str] = &[
    "<task-notification",
    "<subagent_notification",
    "<subagent-notification",
    "<teammate-message",
    "<agent-message",
    "<local-command-",
    "<bash-input",
    "<bash-stdout",
    "<bash-stderr",
    "<user_shell_command",
    "<turn_aborted",
    "<hook_prompt",
    "Another Claude session sent a message",
    "[Request interrupted",
    "[SYSTEM NOTIFICATION",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
];

/// How the tags begin in which a host puts its remarks before a person's words.
const REMARKS: &[&str] = &["system-reminder", "ide_"];

/// The person's own words in a prompt, if it has any.
pub(crate) fn words(prompt: &str) -> Option<&str> {
    let mut rest = prompt.trim();
    while let Some(tag) = Tag::opening(rest)
        && REMARKS.iter().any(|start| tag.name.starts_with(start))
    {
        rest = tag.after_end?.trim_start();
    }
    let is_machine_made = MACHINE_MADE.iter().any(|opening| rest.starts_with(opening))
        || Tag::opening(rest).is_some_and(|tag| tag.is_envelope());
    (!rest.is_empty() && !is_machine_made).then_some(rest)
}

/// The element that a text opens with.
struct Tag<'a> {
    name: &'a str,
    attributes: &'a str,
    /// What follows its closing tag, if it has one.
    after_end: Option<&'a str>,
}

impl<'a> Tag<'a> {
    fn opening(text: &'a str) -> Option<Self> {
        let (inside, rest) = text.strip_prefix('<')?.split_once('>')?;
        let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
        let after_end = rest.split_once(&format!("</{name}>")).map(|(_, after)| after);
        Some(Self { name, attributes, after_end })
    }

    /// Hosts keep adding envelopes, so they are known by their form. People write `<task>` and
    /// paste markup too, but name no sender, and go on to ask something about what they pasted.
    fn is_envelope(&self) -> bool {
        let Some(after) = self.after_end else { return false };
        let names_sender = self.attributes.split_whitespace().any(|attribute| {
            ["from=", "sender=", "source="].iter().any(|key| attribute.starts_with(key))
        });
        let is_notice = self.name.ends_with("notification") || self.name.ends_with("-message");
        names_sender || is_notice || (self.name.contains('-') && after.trim().is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn an_envelope_is_not_typed() {
        for prompt in [
            "<cross-session-message from=\"w\">\nfix it\n</cross-session-message>",
            "<channel source=\"chat\">fix it</channel>\nAnswer with the reply tool.",
            "<scheduled-task>fix it</scheduled-task>",
            "<system-reminder>fix it</system-reminder>\n<task-notification>done",
            "<system-reminder>fix it",
        ] {
            assert_eq!(words(prompt), None, "{prompt}");
        }
    }

    #[test]
    fn markup_may_be_typed_and_a_hosts_remark_may_precede_it() {
        for prompt in ["<task>fix it</task>", "<my-button>x</my-button> is blank", "< 3 is wrong"] {
            assert_eq!(words(prompt), Some(prompt));
            assert_eq!(words(&format!("<ide_selection>a</ide_selection>\n{prompt}")), Some(prompt));
        }
    }
}
