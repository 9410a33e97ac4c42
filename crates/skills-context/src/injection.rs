//! What recall adds to one message.

use skills_core::{
    Catalog, Cause, Entry, Given, Recalled,
    text::{one_line, shorten, tokens},
};

use crate::{
    Verbs,
    section::{self, Room, inert_line, wrap},
};

const TAG: &str = "recalled_skills";
const OPENING: &str = include_str!("text/recalled.md");
const ON_CONSTRAINTS: &str = include_str!("text/recalled_constraint.md");
const SUMMARY_CHARS: usize = 300;

/// How one recalled skill may reach the model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery {
    /// Give the body, if it fits.
    pub prefers_body: bool,
    /// The sentence that ends a pointer, and says how to get the body.
    pub how_to_load: String,
}

impl Delivery {
    /// The body if it fits, and otherwise a pointer.
    pub fn body_or(how_to_load: impl Into<String>) -> Self {
        Self { prefers_body: true, how_to_load: how_to_load.into() }
    }

    /// A pointer, for a host that loads this skill itself.
    pub fn pointer(how_to_load: impl Into<String>) -> Self {
        Self { prefers_body: false, how_to_load: how_to_load.into() }
    }

    /// The body if it fits, and otherwise a pointer to the loading tool.
    pub fn by_tool(verbs: &Verbs) -> Self {
        Self::body_or(format!("Load it with `{}`.", verbs.load))
    }
}

/// How to render an [`Injection`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct InjectionOptions<'a> {
    /// The most tokens to add. A skill that the message names is given whole regardless.
    pub budget: usize,
    /// The budget binds a named skill too, for a host that cuts off what is too long.
    pub is_budget_hard: bool,
    /// The message. What follows an opening `/name` or `$name` is that skill's arguments.
    pub message: &'a str,
    /// How each skill may be delivered.
    pub delivery: &'a (dyn Fn(&Entry) -> Delivery + Sync),
    /// The skills that the conversation knows of. One of these comes whole, or else not again.
    pub known: Option<&'a Given>,
}

impl Default for InjectionOptions<'_> {
    fn default() -> Self {
        Self {
            budget: 4000,
            is_budget_hard: false,
            message: "",
            delivery: &|_| Delivery::by_tool(&Verbs::default()),
            known: None,
        }
    }
}

/// The section that gives recalled skills to the model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Injection<'a> {
    /// The section, or nothing if no skill is in it.
    pub text: String,
    /// The skills in it, best first, each with whether it is there whole or as a pointer.
    pub skills: Vec<(&'a Entry, bool)>,
}

impl<'a> Injection<'a> {
    /// Gives every skill a pointer, and then, best first, its body in place of that where it fits.
    ///
    /// No match gets more than a better one did, unless it is a constraint. A skill that was
    /// reached by a see-also link stays a pointer, and is left out if the one that links to it is.
    pub fn render(catalog: &'a Catalog, recalled: &[Recalled], options: InjectionOptions) -> Self {
        let found: Vec<_> = (recalled.iter())
            .filter_map(|recalled| Some((catalog.resolve(&recalled.name)?, &recalled.cause)))
            .filter(|(entry, _)| entry.is_available())
            .collect();
        let mut inside = OPENING.to_owned();
        if found.iter().any(|(entry, _)| entry.is_anti_pattern()) {
            inside += ON_CONSTRAINTS;
        }
        let mut room = Room(options.budget);
        if !room.take(&wrap(TAG, &inside)) {
            room = Room(0);
        }

        let mut placed = Vec::new();
        for (entry, cause) in found {
            let delivery = (options.delivery)(entry);
            let pointer = pointer(entry, &delivery.how_to_load);
            let named = (*cause == Cause::Mention).then(|| Self::named(entry, options.message));
            let fits = |body: &String| !options.is_budget_hard || tokens(body) <= room.0;
            if let Some(body) = named.filter(fits) {
                room.0 = room.0.saturating_sub(tokens(&body));
                placed.push((entry, cause, Form::Body(body)));
            } else if room.take(&pointer) {
                let may_grow = delivery.prefers_body && *cause == Cause::Match;
                placed.push((entry, cause, Form::Pointer { text: pointer, may_grow }));
            } else if *cause == Cause::Match {
                break;
            }
        }

        let mut skills = Vec::new();
        // The matches that stayed pointers.
        let mut short: Vec<&Entry> = Vec::new();
        for (entry, cause, form) in placed {
            let may_grow = short.is_empty() || entry.is_anti_pattern();
            let (text, is_whole) = form.settle(entry, may_grow, &mut room);
            if !is_whole && *cause == Cause::Match {
                short.push(entry);
            }
            let is_known = options.known.is_some_and(|known| known.contains(entry));
            let is_needless = match cause {
                Cause::Mention => false,
                Cause::SeeAlso(from) => is_known || short.iter().any(|it| it.name() == from),
                _ => is_known && !is_whole,
            };
            if !is_needless {
                inside += &text;
                skills.push((entry, is_whole));
            }
        }
        let text = if skills.is_empty() { String::new() } else { wrap(TAG, &inside) };
        Self { text, skills }
    }

    /// The part of the text that gives a skill which `message` names.
    #[doc(hidden)]
    pub fn named(entry: &Entry, message: &str) -> String {
        section::body(entry, Some(arguments(message, entry)))
    }
}

enum Form {
    Body(String),
    Pointer { text: String, may_grow: bool },
}

impl Form {
    fn settle(self, entry: &Entry, is_its_turn: bool, room: &mut Room) -> (String, bool) {
        match self {
            Self::Body(body) => (body, true),
            Self::Pointer { text, may_grow } => {
                let mut freed = Room(room.0 + tokens(&text));
                let body = (may_grow && is_its_turn).then(|| section::body(entry, None));
                let Some(body) = body.filter(|body| freed.take(body)) else { return (text, false) };
                *room = freed;
                (body, true)
            }
        }
    }
}

pub(crate) fn pointer(entry: &Entry, how_to_load: &str) -> String {
    let summary = one_line(entry.summary());
    let summary = shorten(&summary, SUMMARY_CHARS);
    let kind = if entry.is_anti_pattern() { " (a constraint)" } else { "" };
    format!("- {}\n", inert_line(&format!("{}{kind}: {summary} ({how_to_load})", entry.label())))
}

/// A skill that is named in passing has no arguments.
fn arguments<'a>(message: &'a str, entry: &Entry) -> &'a str {
    let call = message.trim().strip_prefix(['/', '$']).unwrap_or_default();
    let (name, rest) = call.split_once(char::is_whitespace).unwrap_or((call, ""));
    let name = name.rsplit('/').next().unwrap_or(name);
    let is_called = name.eq_ignore_ascii_case(entry.name())
        || entry.meta().aliases.iter().any(|alias| alias == name);
    // With no place in the body they are added at its end, where a long paste is not worth repeating.
    let is_wanted = entry.takes_arguments() || rest.len() <= 1000;
    if is_called && is_wanted { rest.trim() } else { "" }
}
