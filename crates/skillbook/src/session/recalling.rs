//! Chooses and renders the skills for one message, and says what to record of that.

use skills_context::{Delivery, Injection, InjectionOptions};
use skills_core::{
    Digest, Entry, Given, Recalled,
    journal::{Event, SessionLog},
};
use skills_recall::{Pick, Query};

use crate::{Skillbook, Snapshot, Turn, TurnOptions, config::RecallSettings};

/// One message against one snapshot.
pub(super) struct Recall {
    pub(super) book: Skillbook,
    pub(super) snapshot: Snapshot,
    pub(super) message: String,
    pub(super) options: TurnOptions,
}

/// What recall needs to know of a conversation so far.
pub(super) struct History<'a> {
    whole: Given,
    /// Those that it holds whole, and those that it was pointed to.
    known: Given,
    /// `None` if the host made the prompt without the session. It is then taken to hold them all.
    always_on: Option<Given>,
    /// Empty if there was one, but it was not kept.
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
        let query = Query::new(message).limit(self.limit).given(&self.whole).pointed(&self.known);
        let query = self.always_on.as_ref().map_or(query, |held| query.always_on_held(held));
        self.previous.map_or(query, |previous| query.after(previous))
    }
}

impl Recall {
    /// The turn for a conversation with this log and this previous message, and the events that
    /// record it. This blocks.
    pub(super) fn given(&self, log: &SessionLog, previous: Option<&str>) -> (Turn, Vec<Event>) {
        let mut history = History::new(log, previous, &self.book.config().recall);
        let call = self.opening_call();
        if let Some((entry, _)) =
            call.filter(|(entry, arguments)| is_new_call(log, entry, *arguments))
        {
            history.whole.remove(entry.name());
        }
        let mut picks = self.snapshot.picks(&history.query(&self.message));

        let called = self.called();
        let by_host =
            |entry: &Entry| self.options.host_expands.as_ref().is_some_and(|it| it(entry));
        let expanded: Vec<&Entry> = called.iter().copied().filter(|entry| by_host(entry)).collect();
        picks.retain(|pick| !expanded.iter().any(|entry| self.is_of(pick, entry)));
        let injection = self.render(&picks, &history.known);

        let mut events = vec![Event::Turn];
        for entry in called {
            // The person chose it, so it is a use. Coming first marks its body as no push.
            let is_pointer =
                injection.skills.iter().any(|(it, is_whole)| is(it, entry) && !is_whole);
            if !is_pointer {
                events.push(Event::Loaded { skill: entry.key(), digest: entry.digest() });
            }
        }
        if let Some((entry, arguments)) = call {
            events.push(Event::Called { skill: entry.key(), arguments });
        }
        let mut skills = Vec::new();
        for (entry, is_whole) in injection.skills {
            skills.push(entry.name().to_string());
            events.extend(delivered(entry, is_whole, self.pick_of(&picks, entry)));
        }
        let problems = self.snapshot.problems();
        (Turn { context: injection.text, skills, problems, ..Turn::default() }, events)
    }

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

    /// The skills that the message calls by name.
    fn called(&self) -> Vec<&Entry> {
        self.called_in(&self.message)
    }

    fn called_in(&self, text: &str) -> Vec<&Entry> {
        let mentions = self.snapshot.index().mentions(text);
        mentions
            .iter()
            .filter_map(|mention| self.snapshot.catalog().resolve(&mention.name))
            .collect()
    }

    /// The skill that the message opens by calling, and the digest of what follows its name.
    fn opening_call(&self) -> Option<(&Entry, Digest)> {
        let (name, arguments) = self.message.trim().split_once(char::is_whitespace)?;
        Some((*self.called_in(name).first()?, Digest::of(arguments.trim())))
    }

    fn pick_of<'p>(&self, picks: &'p [Pick], entry: &Entry) -> Option<&'p Pick> {
        picks.iter().find(|pick| self.is_of(pick, entry))
    }

    fn is_of(&self, pick: &Pick, entry: &Entry) -> bool {
        self.snapshot.catalog().resolve(&pick.name).is_some_and(|picked| is(picked, entry))
    }
}

fn is(one: &Entry, other: &Entry) -> bool {
    std::ptr::eq(one, other)
}

/// Whether the skill's latest call in this conversation had other arguments, or there was none.
fn is_new_call(log: &SessionLog, entry: &Entry, arguments: Digest) -> bool {
    let key = entry.key();
    let latest = log.events.iter().rev().find_map(|event| match event {
        Event::Called { skill, arguments } if *skill == key => Some(*arguments),
        _ => None,
    });
    latest != Some(arguments)
}

fn delivered(entry: &Entry, is_whole: bool, pick: Option<&Pick>) -> [Event; 2] {
    let digest = entry.digest();
    let given = match is_whole {
        true => Event::Injected { skill: entry.key(), digest },
        false => Event::Pointed { skill: entry.key(), digest },
    };
    let per_mille = pick.map_or(0.0, |pick| 1000.0 * pick.chance).round() as u16;
    [given, Event::Weighed { skill: entry.key(), per_mille }]
}
