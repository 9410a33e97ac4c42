//! Decides what each past turn shows.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use skills_core::{
    Catalog, Digest, Entry, Scope, SessionKey, SkillKey, Speaker,
    journal::{Event, SessionLog, Usage},
};

use super::{Findings, Load, PastTurn, PastUse, Route, names::Names};
use crate::{
    Exchange, Feedback, Kind, Lesson, Redacted, is_correction,
    lesson::{MAX_LOADS_THAT_TEACH, Origin},
    listener::{MAX_SKILLS_IN_PLAY, telling_words},
};

/// How far a host's time for a load may be from the journal's.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(1);

/// Studies one person's past conversations in one project.
///
/// A load is a use, and teaches that its message needed the skill. A message after which nothing
/// was loaded teaches nothing, since models miss most of the skills that would have helped.
pub struct Study {
    names: Names,
    scope: Scope,
    speaker: Speaker,
    keeps_prompts: bool,
    counted: HashMap<SkillKey, Usage>,
    folded_before: Timestamp,
}

impl Study {
    /// A study for a project with these skills, of which Skillbook has recorded nothing.
    pub fn new(catalog: Catalog, scope: Scope, speaker: Speaker) -> Self {
        Self {
            names: Names::new(catalog),
            scope,
            speaker,
            keeps_prompts: true,
            counted: HashMap::new(),
            folded_before: Timestamp::MIN,
        }
    }

    /// With `false`, it makes no lessons, and a correction comes without its request.
    pub fn keep_prompts(self, keeps_prompts: bool) -> Self {
        Self { keeps_prompts, ..self }
    }

    /// Gives it the journal's totals, and the time before which the journal has nothing else.
    pub fn counted(self, counted: HashMap<SkillKey, Usage>, folded_before: Timestamp) -> Self {
        Self { counted, folded_before, ..self }
    }

    /// The skill that a load meant, if it is still in the library.
    pub fn skill(&self, load: &Load) -> Option<&Entry> {
        self.names.find(&load.route)
    }

    /// The turn's message as a lesson that has no skills yet, for a model to
    /// [label](crate::labelling). A command has none, since recall does not match one.
    pub fn draft(&self, session: &str, turn: &PastTurn) -> Option<Lesson> {
        let message = turn.message.as_deref().filter(|message| !is_command(message))?;
        self.lesson(session, message, Origin::ModelLabelled)
    }

    /// Begins on the conversation with this id. `log` is what the journal has of it.
    pub fn session(&self, id: &str, log: &SessionLog) -> SessionStudy<'_> {
        let mut pushed = HashSet::new();
        for event in &log.events {
            if let Event::Pointed { skill, .. } = event {
                pushed.insert(skill.clone());
            }
        }
        SessionStudy {
            study: self,
            key: SessionKey { scope: self.scope.clone(), id: id.to_owned() },
            was_heard: log.events.contains(&Event::Turn),
            counted: log.events.iter().filter_map(Event::used_skill).cloned().collect(),
            pointed: log.open_pointers(),
            pushed,
            in_play: Vec::new(),
            request: None,
        }
    }

    fn lesson(&self, session: &str, message: &str, origin: Origin) -> Option<Lesson> {
        if !self.keeps_prompts {
            return None;
        }
        let text = Redacted::excerpt(message);
        let speaker = self.speaker.id.clone();
        let mut lesson = Lesson::new(text, Vec::new(), self.scope.clone(), speaker, origin);
        lesson.session = Some(session.to_owned());
        Some(lesson)
    }

    /// Whether the journal counted a load that is not under its conversation's id. Skillbook's
    /// own tool does not always know the conversation, and old conversations are folded away.
    fn has_counted_elsewhere(&self, load: &Load, skill: &SkillKey) -> bool {
        let is_untraceable = matches!(load.route, Route::Served(_)) || load.at < self.folded_before;
        let Some(Usage { first_seen: Some(first), last_used: Some(last), .. }) =
            self.counted.get(skill)
        else {
            return false;
        };
        is_untraceable
            && first.duration_since(load.at) <= CLOCK_SLACK
            && load.at.duration_since(*last) <= CLOCK_SLACK
    }
}

/// A [`Study`] of one conversation. Give it the turns in order.
pub struct SessionStudy<'a> {
    study: &'a Study,
    key: SessionKey,
    /// Skillbook's hook saw its messages, and learned from them then.
    was_heard: bool,
    /// The skills whose uses in it the journal has.
    counted: HashSet<SkillKey>,
    /// The skills that the journal knows a pointer to, and no load since.
    pointed: BTreeSet<SkillKey>,
    /// The skills that recall has brought into it.
    pushed: HashSet<SkillKey>,
    /// The skills that were loaded since the last compaction, latest first.
    in_play: Vec<SkillKey>,
    /// The latest message that was no correction.
    request: Option<String>,
}

impl<'a> SessionStudy<'a> {
    /// Adds what the next turn shows to `findings`.
    pub fn turn(&mut self, turn: PastTurn, findings: &mut Findings) {
        if turn.follows_compaction {
            self.in_play.clear();
        }
        let pushed = turn.pushed.iter().filter_map(|name| self.study.names.named(name));
        self.pushed.extend(pushed.map(Entry::key));

        let loaded = self.loaded_in(&turn);
        let mut is_a_correction = false;
        if findings.meet(turn.id) {
            if let Some(message) = turn.message.as_deref().filter(|_| turn.is_new) {
                findings.add_message(&self.key);
                is_a_correction = self.find_correction(&turn, message, findings);
            }
            self.find_uses(&turn, &loaded, findings);
            self.find_lesson(&turn, &loaded, findings);
        }

        for (_, entry) in &loaded {
            let key = entry.key();
            self.in_play.retain(|other| *other != key);
            self.in_play.insert(0, key);
        }
        self.in_play.truncate(MAX_SKILLS_IN_PLAY);
        if !is_a_correction {
            self.request = turn.message;
        }
    }

    /// Each skill's first load in the turn. A model that reads a file in parts used it once.
    fn loaded_in<'t>(&self, turn: &'t PastTurn) -> Vec<(&'t Load, &'a Entry)> {
        let mut seen = HashSet::new();
        let known = turn.loads.iter().filter_map(|load| Some((load, self.study.skill(load)?)));
        known.filter(|(_, entry)| seen.insert(entry.key())).collect()
    }

    /// Whether the message is a correction that is now among the findings.
    fn find_correction(&self, turn: &PastTurn, message: &str, findings: &mut Findings) -> bool {
        if self.was_heard || !findings.has_room_for_correction(turn.at) || !is_correction(message) {
            return false;
        }
        let speaker = &self.study.speaker;
        let mut correction =
            Feedback::new(Kind::Correction, self.key.clone(), speaker.clone(), turn.at);
        correction.text = Redacted::new(message);
        correction.skills.clone_from(&self.in_play);
        if let Some(request) = self.request.as_deref().filter(|_| self.study.keeps_prompts) {
            correction.exchange = Some(Exchange::new(speaker.clone(), Redacted::new(request)));
        }
        findings.add_correction(turn.id, correction);
        true
    }

    fn find_uses(&mut self, turn: &PastTurn, loaded: &[(&Load, &Entry)], findings: &mut Findings) {
        let is_unknown = |load: &&Load| load.is_new && self.study.skill(load).is_none();
        findings.unknown_loads += turn.loads.iter().filter(is_unknown).count() as u64;

        for (load, entry) in loaded.iter().filter(|(load, _)| load.is_new) {
            let key = entry.key();
            *findings.uses.entry(entry.label().into_owned()).or_default() += 1;
            if self.counted.contains(&key) || self.study.has_counted_elsewhere(load, &key) {
                findings.already_counted += 1;
                continue;
            }
            let follows_pointer = self.pointed.remove(&key);
            let id = Digest::of(format!("{}\0{key}", turn.id));
            findings.add_use(PastUse { id, skill: key, at: load.at, follows_pointer });
        }
    }

    fn find_lesson(&self, turn: &PastTurn, loaded: &[(&Load, &Entry)], findings: &mut Findings) {
        let Some(message) = &turn.message else { return };
        let mut skills = Vec::new();
        let mut has_news = false;
        for (load, entry) in loaded.iter().take(MAX_LOADS_THAT_TEACH) {
            let key = entry.key();
            // Recall must not learn from what it put there itself.
            if entry.meta().always || self.pushed.contains(&key) {
                continue;
            }
            // What the hook learned, a thumb may have taken back since.
            has_news |= load.is_new && !(self.was_heard && self.counted.contains(&key));
            skills.push(key);
        }
        if !has_news {
            return;
        }
        let Some(lesson) = self.study.lesson(&self.key.id, message, Origin::Use) else { return };
        // "Yes, go ahead" can come before any skill, and a bare `/name` says nothing either.
        if telling_words(&lesson.text).next().is_some() {
            findings.add_lesson(turn.at, Lesson { skills, ..lesson });
        }
    }
}

/// `/name` or `$name`, but no path that was pasted.
fn is_command(message: &str) -> bool {
    let name =
        message.strip_prefix(['/', '$']).and_then(|rest| rest.split(char::is_whitespace).next());
    name.is_some_and(|name| !name.is_empty() && !name.contains(['/', '\\']))
}
