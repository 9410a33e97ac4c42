//! Chooses and renders the skills for one message, and says what to record of that.

use std::sync::Arc;

use skills_context::{Delivery, Injection, InjectionOptions};
use skills_core::{
    Digest, Entry, Given, Recalled,
    journal::{Event, SessionLog},
};
use skills_recall::{Pick, Query};

use crate::{
    Result, Skillbook, Snapshot, Turn, TurnOptions, config::RecallSettings, error::blocking,
};

/// One message against one snapshot.
pub(super) struct Recall {
    pub(super) book: Skillbook,
    pub(super) snapshot: Snapshot,
    pub(super) message: String,
    pub(super) options: TurnOptions,
}

/// What recall needs to know of a conversation so far.
pub(super) struct History<'a> {
    /// The skills whose bodies it holds.
    whole: Given,
    /// Those that it holds whole, and those that it was pointed to.
    known: Given,
    /// The always-on skills that it holds. `None` if the host made the prompt without the
    /// session, and then it is taken to hold them all.
    always_on: Option<Given>,
    /// The message before this one. It is empty if there was one, but it was not kept.
    previous: Option<&'a str>,
    limit: usize,
}

impl<'a> History<'a> {
    pub(super) fn new(
        log: &SessionLog,
        previous: Option<&'a str>,
        settings: &RecallSettings,
    ) -> Self {
        Self {
            whole: log.given_whole(settings.window),
            known: log.given(settings.window),
            always_on: log.always_on(),
            previous: log.events.contains(&Event::Turn).then(|| previous.unwrap_or_default()),
            limit: settings.limit,
        }
    }

    pub(super) fn query<'q>(&'q self, message: &'q str) -> Query<'q> {
        let mut query =
            Query::new(message).limit(self.limit).given(&self.whole).pointed(&self.known);
        if let Some(held) = &self.always_on {
            query = query.always_on_held(held);
        }
        if let Some(previous) = self.previous {
            query = query.after(previous);
        }
        query
    }
}

impl Recall {
    /// The turn for a conversation with this log and this previous message, and the events that
    /// record it.
    pub(super) async fn run(
        self: &Arc<Self>,
        log: Arc<SessionLog>,
        previous: Option<String>,
    ) -> Result<(Turn, Vec<Event>)> {
        let recall = Arc::clone(self);
        blocking(move || recall.choose_and_render(&log, previous.as_deref())).await
    }

    /// This blocks.
    pub(super) fn choose_and_render(
        &self,
        log: &SessionLog,
        previous: Option<&str>,
    ) -> (Turn, Vec<Event>) {
        let mut history = History::new(log, previous, &self.book.config().recall);
        let call = OpeningCall::of(&self.snapshot, &self.message);
        if let Some(call) = &call
            && call.is_new(log)
        {
            // Other arguments make another text of the body, so it must come again.
            history.whole.remove(call.entry.name());
        }
        let mut picks = self.snapshot.picks(&history.query(&self.message));

        let mut called = called_in(&self.snapshot, &self.message);
        if self.options.is_from_model {
            for entry in called.extract_if(.., |entry| entry.meta().user_only) {
                picks.retain(|pick| !self.is_of(pick, entry));
            }
        }
        if let Some(host_expands) = &self.options.host_expands {
            for entry in called.iter().filter(|entry| host_expands(entry)) {
                // The host puts this one into the conversation itself.
                picks.retain(|pick| !self.is_of(pick, entry));
            }
        }
        let injection = self.render(&picks, &history.known);

        let events = self.events(&called, call, &injection, &picks);
        let turn = Turn {
            skills: injection.skills.iter().map(|(entry, _)| entry.name().to_string()).collect(),
            context: injection.text,
            problems: self.snapshot.problems(),
            ..Turn::default()
        };
        (turn, events)
    }

    /// What the journal is to know of this turn.
    fn events(
        &self,
        called: &[&Entry],
        call: Option<OpeningCall<'_>>,
        injection: &Injection<'_>,
        picks: &[Pick],
    ) -> Vec<Event> {
        let mut events = vec![Event::Turn];
        for entry in called {
            // The person chose it, so it is a use, unless the model has yet to load it. This event
            // must come before `Injected`, or the journal counts the body as pushed by recall.
            let mut given = injection.skills.iter();
            let is_pointer = given.any(|(other, is_whole)| is_same(other, entry) && !is_whole);
            if !is_pointer {
                events.push(Event::Loaded { skill: entry.key(), digest: entry.digest() });
            }
        }
        if let Some(call) = call {
            events.push(Event::Called { skill: call.entry.key(), arguments: call.arguments });
        }
        for &(entry, is_whole) in &injection.skills {
            let digest = entry.digest();
            if is_whole {
                events.push(Event::Injected { skill: entry.key(), digest });
            } else {
                events.push(Event::Pointed { skill: entry.key(), digest });
            }
            // A see-also link was no pick, and has no chance of its own.
            let chance = self.pick_of(picks, entry).map_or(0.0, |pick| pick.chance);
            let per_mille = (1000.0 * chance).round() as u16;
            events.push(Event::Weighed { skill: entry.key(), per_mille });
        }
        events
    }

    /// Writes each pick as a body or a pointer, within the budget.
    fn render(&self, picks: &[Pick], known: &Given) -> Injection<'_> {
        let delivery = |entry: &Entry| {
            let mut delivery = match &self.options.delivery {
                Some(of_host) => of_host(entry),
                None => Delivery::by_tool(&self.book.verbs(None)),
            };
            // A constraint must be seen whether or not the model cares to load it.
            let is_whole = self.pick_of(picks, entry).is_some_and(|pick| pick.is_whole);
            delivery.prefers_body &= is_whole || entry.is_anti_pattern();
            delivery
        };
        let mut options = InjectionOptions::default();
        options.budget = self.options.budget.unwrap_or(self.book.config().recall.budget);
        options.is_budget_hard = self.options.budget.is_some();
        options.message = &self.message;
        options.delivery = &delivery;
        options.known = Some(known);
        let recalled: Vec<Recalled> = picks.iter().cloned().map(Recalled::from).collect();
        Injection::render(self.snapshot.catalog(), &recalled, options)
    }

    fn pick_of<'p>(&self, picks: &'p [Pick], entry: &Entry) -> Option<&'p Pick> {
        picks.iter().find(|pick| self.is_of(pick, entry))
    }

    fn is_of(&self, pick: &Pick, entry: &Entry) -> bool {
        self.snapshot.catalog().resolve(&pick.name).is_some_and(|picked| is_same(picked, entry))
    }
}

/// A message of the form `/name arguments`.
pub(super) struct OpeningCall<'a> {
    entry: &'a Entry,
    message: &'a str,
    arguments: Digest,
}

impl<'a> OpeningCall<'a> {
    pub(super) fn of(snapshot: &'a Snapshot, message: &'a str) -> Option<Self> {
        let (first_word, rest) = message.trim().split_once(char::is_whitespace)?;
        let entry = *called_in(snapshot, first_word).first()?;
        Some(Self { entry, message, arguments: Digest::of(rest.trim()) })
    }

    /// The skill with these arguments, as a turn gives it. This blocks.
    pub(super) fn text(&self) -> String {
        Injection::named(self.entry, self.message)
    }

    /// Whether the skill's latest call in this conversation had other arguments, or there was none.
    fn is_new(&self, log: &SessionLog) -> bool {
        let key = self.entry.key();
        for event in log.events.iter().rev() {
            if let Event::Called { skill, arguments } = event
                && *skill == key
            {
                return *arguments != self.arguments;
            }
        }
        true
    }
}

/// The skills that `text` calls as `/name` or `$name`.
fn called_in<'a>(snapshot: &'a Snapshot, text: &str) -> Vec<&'a Entry> {
    let mentions = snapshot.index().mentions(text);
    mentions.iter().filter_map(|mention| snapshot.catalog().resolve(&mention.name)).collect()
}

/// Both are from one catalog, so their addresses tell. Names do not, since two may clash.
fn is_same(one: &Entry, other: &Entry) -> bool {
    std::ptr::eq(one, other)
}
