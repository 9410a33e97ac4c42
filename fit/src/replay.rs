//! Replays a set's sessions through recall, with or without teaching and embeddings.

use std::{ops::ControlFlow, sync::Arc};

use skills_context::{Delivery, Injection, InjectionOptions, Verbs};
use skills_core::{Entry, Given, Recalled, Scope};
use skills_recall::{
    Example, Lessons, Pick, Query, Recaller,
    fitting::{self, Fitted},
};

use crate::set::{Message, Set, lot};

/// What recall was taught before a session. One network must serve all of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Teaching {
    Nothing,
    /// The half of the sessions that this one is not in.
    OtherHalf,
    /// Of that half, only a few messages that needed a skill, as real uses leave them.
    FewUses,
}

impl Teaching {
    pub(crate) const ALL: [Self; 3] = [Self::Nothing, Self::OtherHalf, Self::FewUses];

    /// What its rows count for in the fit.
    pub(crate) fn weight(self) -> f32 {
        if self == Self::FewUses { 0.3 } else { 1.0 }
    }

    /// Whether the sessions of this half were taught `message`.
    fn teaches(self, half: usize, message: &Message) -> bool {
        let is_other_half = lot(&message.session, 2) != half;
        match self {
            Self::Nothing => false,
            Self::OtherHalf => is_other_half,
            Self::FewUses => {
                is_other_half && !message.relevant.is_empty() && lot(&message.text, 3) == 0
            }
        }
    }
}

/// One way to run recall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Way {
    pub(crate) teaching: Teaching,
    pub(crate) is_semantic: bool,
}

/// Each of these teachings by words, and with embeddings too if the set has them.
pub(crate) fn ways(set: &Set, teachings: &[Teaching]) -> Vec<Way> {
    let mut ways = Vec::new();
    for is_semantic in [false, true] {
        if !is_semantic || set.embedder.is_some() {
            ways.extend(teachings.iter().map(|teaching| Way { teaching: *teaching, is_semantic }));
        }
    }
    ways
}

impl Way {
    pub(crate) fn query(self, session: &[Message], turn: usize) -> Query<'_> {
        let message = &session[turn];
        let mut query = Query::new(&message.text);
        if let Some(previous) = turn.checked_sub(1) {
            query = query.after(&session[previous].text);
        }
        match &message.likeness {
            Some(likeness) if self.is_semantic => query.likeness(likeness),
            _ => query,
        }
    }
}

/// What one message was given.
pub(crate) struct Turn<'s> {
    pub(crate) message: &'s Message,
    pub(crate) picks: Vec<Pick>,
    pub(crate) characters: usize,
}

/// The weights and the lessons for each session of a set.
pub(crate) struct Teachers<'s> {
    set: &'s Set,
    way: Way,
    by_fold: &'s [Arc<Fitted>],
    /// For each fold, and in it for each half.
    lessons: Vec<[Arc<Lessons>; 2]>,
}

impl<'s> Teachers<'s> {
    pub(crate) fn new(set: &'s Set, way: Way, by_fold: &'s [Arc<Fitted>]) -> Self {
        let of_fold = |(fold, fitted): (usize, &Arc<Fitted>)| {
            let is_used = set.messages.iter().any(|message| message.fold(by_fold.len()) == fold);
            [0, 1].map(|half| {
                Arc::new(if is_used { lessons(set, way, half, fitted) } else { Lessons::default() })
            })
        };
        Self { set, way, by_fold, lessons: by_fold.iter().enumerate().map(of_fold).collect() }
    }

    /// The recaller for the session that opens with `first`.
    pub(crate) fn recaller(&self, first: &Message, least_chance: f32) -> Recaller {
        let fold = first.fold(self.by_fold.len());
        let lessons = Arc::clone(&self.lessons[fold][lot(&first.session, 2)]);
        let recaller = Recaller::new(self.set.index.clone())
            .with_languages(first.languages)
            .with_lessons(lessons, Scope::named(&first.origin));
        fitting::refitted(recaller, Arc::clone(&self.by_fold[fold]), least_chance)
    }

    /// The turns of each session.
    pub(crate) fn replay(&self, least_chance: f32) -> Vec<Vec<Turn<'s>>> {
        let replay = |session: &'s [Message]| {
            self.replay_session(&self.recaller(&session[0], least_chance), session)
        };
        self.set.sessions().map(replay).collect()
    }

    fn replay_session(&self, recaller: &Recaller, session: &'s [Message]) -> Vec<Turn<'s>> {
        let mut whole = Given::default();
        let mut known = Given::default();
        let mut turns = Vec::new();
        for (turn, message) in session.iter().enumerate() {
            let picks =
                recaller.recall(&self.way.query(session, turn).given(&whole).pointed(&known));
            let injection = self.render(&picks);
            for (entry, is_whole) in &injection.skills {
                known.insert(entry.name().clone(), entry.digest());
                if *is_whole {
                    whole.insert(entry.name().clone(), entry.digest());
                }
            }
            turns.push(Turn { message, picks, characters: injection.text.chars().count() });
        }
        turns
    }

    fn render(&self, picks: &[Pick]) -> Injection<'s> {
        let delivery = |entry: &Entry| {
            let mut delivery = Delivery::by_tool(&Verbs::default());
            delivery.prefers_body =
                picks.iter().any(|pick| pick.is_whole && *entry.name() == *pick.name);
            delivery
        };
        let mut options = InjectionOptions::default();
        options.delivery = &delivery;
        let recalled: Vec<Recalled> = picks.iter().cloned().map(Recalled::from).collect();
        Injection::render(self.set.index.catalog(), &recalled, options)
    }
}

fn lessons(set: &Set, way: Way, half: usize, fitted: &Fitted) -> Lessons {
    let mut examples = Vec::new();
    for message in set.messages.iter().filter(|message| way.teaching.teaches(half, message)) {
        let skills = message.relevant.iter().map(|name| set.index.catalog()[name].key());
        let mut example =
            Example::new(&message.text, skills.collect(), Scope::named(&message.origin));
        example.is_sampled = way.teaching != Teaching::FewUses;
        examples.push(example);
    }
    let mut lessons = fitting::lessons(&examples, fitted);
    if let Some(embedder) = set.embedder.as_deref().filter(|_| way.is_semantic) {
        // Every message was embedded, and kept, when the set was read.
        let _ = lessons.embed(&examples, embedder, |_, _| ControlFlow::Continue(()));
    }
    lessons
}
