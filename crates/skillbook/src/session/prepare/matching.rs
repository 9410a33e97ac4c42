//! Tells which of a conversation's messages have had their turn.
//!
//! A message is certain of a record that was made for the very same conversation. Where the history
//! was trimmed or edited there is none, and it goes by its words and its order.

use std::collections::{BTreeSet, HashMap, HashSet};

use skills_core::{
    Digest,
    journal::{Event, SessionLog},
};

use super::conversation::{Conversation, UserMessage};

/// An [`Event::Kept`].
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) context: Option<Digest>,
    pub(super) call_at: Option<usize>,
    message: Digest,
    conversation: Digest,
    /// The number of its turn.
    turn: usize,
}

/// What one of the user's messages gets.
pub(super) enum Due {
    /// What its turn gave.
    Again(Record),
    Turn,
    /// It is of a time before this session.
    Nothing,
}

/// How a conversation compares with its session's log.
pub(super) struct Matching {
    /// One for each of the user's messages.
    pub(super) dues: Vec<Due>,
    /// A turn is due, and the log counts skills as given whose message is no longer there.
    pub(super) has_lost_skills: bool,
}

/// For each of the user's messages, the index of its record.
type Places = Vec<Option<usize>>;

impl Matching {
    pub(super) fn of(log: &SessionLog, conversation: &Conversation<'_>) -> Self {
        let (records, mut giving_turns) = read(log);
        let latest = conversation.latest();
        let mut places = certain_places(&records, conversation);
        places[latest] = place_of_latest(&records, conversation, &places);

        let is_repeat = places[latest].is_some();
        let first_new = if is_repeat { places.len() } else { conversation.start_of_row };
        guess_places(&records, conversation, first_new, &mut places);

        let mut dues = Vec::new();
        for (index, place) in places.into_iter().enumerate() {
            dues.push(match place {
                Some(place) => {
                    giving_turns.remove(&records[place].turn);
                    Due::Again(records[place])
                }
                None if index >= first_new => Due::Turn,
                None => Due::Nothing,
            });
        }
        Self { dues, has_lost_skills: !is_repeat && !giving_turns.is_empty() }
    }
}

/// The records that were made for this message in this very conversation, oldest first.
pub(super) fn records_of(log: &SessionLog, message: &UserMessage<'_>) -> Vec<Record> {
    let (mut records, _) = read(log);
    records.retain(|record| record.conversation == message.conversation);
    records
}

/// The log's records, and the numbers of the turns that gave skills since its last compaction.
fn read(log: &SessionLog) -> (Vec<Record>, BTreeSet<usize>) {
    let mut records = Vec::new();
    let mut giving_turns = BTreeSet::new();
    let mut turn = 0;
    for event in &log.events {
        match *event {
            Event::Turn => turn += 1,
            Event::Compacted => giving_turns.clear(),
            Event::Kept { message, conversation, context, call_at } => {
                records.push(Record { context, call_at, message, conversation, turn });
            }
            _ if event.given_skill().is_some() => {
                giving_turns.insert(turn);
            }
            _ => {}
        }
    }
    (records, giving_turns)
}

fn certain_places(records: &[Record], conversation: &Conversation<'_>) -> Places {
    let mut latest_of = HashMap::new();
    for (place, record) in records.iter().enumerate() {
        latest_of.insert(record.conversation, place);
    }
    let messages = conversation.messages.iter();
    messages.map(|message| latest_of.get(&message.conversation).copied()).collect()
}

/// The same words may well be typed again, so this asks for more than the other messages need.
fn place_of_latest(
    records: &[Record],
    conversation: &Conversation<'_>,
    certain: &Places,
) -> Option<usize> {
    let latest = conversation.latest();
    let last = records.len().checked_sub(1)?;
    if !conversation.is_under_way {
        // Only a retry is no new message.
        return certain[latest].filter(|place| *place == last);
    }
    // The history may be trimmed between one tool's result and the next.
    let has_its_words = records[last].message == conversation.messages[latest].digest;
    let is_free = !certain.contains(&Some(last));
    certain[latest].or((has_its_words && is_free).then_some(last))
}

/// Gives each message that has no place the latest free record of its words that keeps the order.
fn guess_places(
    records: &[Record],
    conversation: &Conversation<'_>,
    first_new: usize,
    places: &mut Places,
) {
    let taken: HashSet<usize> = places.iter().flatten().copied().collect();
    let mut free: HashMap<Digest, Vec<usize>> = HashMap::new();
    for (place, record) in records.iter().enumerate() {
        if !taken.contains(&place) {
            free.entry(record.message).or_default().push(place);
        }
    }

    let latest = conversation.latest();
    let mut next = places[latest].unwrap_or(records.len());
    for index in (0..latest).rev() {
        if places[index].is_none()
            && let Some(of_words) = free.get_mut(&conversation.messages[index].digest)
            && let Some(found) = of_words.partition_point(|place| *place < next).checked_sub(1)
            // One that may be new is old only if no other message came after it.
            && (index < first_new || of_words[found] + 1 == next)
        {
            places[index] = Some(of_words.remove(found));
        }
        next = places[index].unwrap_or(next);
    }
}
