//! What sort of message it is, which is the same for every skill.

use super::{Kind, Situation, flag, magnitude};
use crate::{chance::Measure, jobs::Job};

pub(crate) struct MessageSort<'a>(pub(crate) &'a Situation<'a>);

impl Kind for MessageSort<'_> {
    fn name(&self) -> &'static str {
        "message"
    }

    fn candidates(&self) -> Vec<usize> {
        Vec::new()
    }

    fn measure(&self, _: usize) -> Vec<Measure> {
        let Situation { jobs, query, message, .. } = self.0;
        // The classifier is seldom sure of a subject, so a fair likelihood says much.
        let subject = jobs.of_named("subject");
        vec![
            ("own-subject", subject / (subject + 0.2)),
            ("not-software", jobs.of_named("other")),
            ("mere-reply", jobs.of_named("go-on")),
            ("opens-session", flag(query.previous.is_none())),
            ("length", magnitude(message.prose.len() as f32, 20.0)),
        ]
    }

    fn describe(&self, _: usize) -> String {
        let Situation { jobs, query, message, .. } = self.0;
        let likeliest = jobs.likeliest().filter(|job| jobs.of(*job) >= 0.2);
        let mut words = match likeliest.map(Job::about) {
            Some(about) => format!("it reads as {about}"),
            None => "it is of no clear sort".to_owned(),
        };
        if !message.pasted.is_empty() {
            words += ", with a paste whose words are left out";
        }
        if query.previous.is_none() {
            words += ", and opens the conversation";
        }
        words
    }
}
