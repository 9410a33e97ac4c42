//! Reads the clause around a name, to tell "run /deploy" from "do not run /deploy".
//!
//! The word lists are mostly English, with the usual negations of some other languages.

/// How much is read on each side of a name.
const NEAR_BYTES: usize = 240;

const CALLING: &str = "run running use using call calling invoke invoking execute executing \
    trigger triggering load loading apply follow try start do with via";
/// Words that can stand between a negation and what it negates.
const BETWEEN: &str = "a an any the that this it to for of be you i we your my need want ever \
    even yet please skill command slash more longer allowed supposed uses usar ejecutes ejecutar";
/// These refuse all that follows in their clause.
const FORBIDDING: &str = "don't dont never mustn't shouldn't avoid refrain forbid circumstances \
    didn't neither nicht niemals kein keinesfalls pas jamais nunca não non не";
/// These refuse only what follows at once: "it is not working use /debug" refuses nothing.
const NEGATING: &str = "not no nor can't cannot won't needn't stop than except abort cancel halt \
    pause postpone delay defer disable undo revert sin sans ohne sem";
const PUTTING_OFF: [&str; 5] = ["hold off", "hold back", "wait with", "wait on", "leave out"];
/// Like those, but a forbidding word turns them round: "never skip /review".
const OMITTING: &str = "without skip skipping omit ignore forget";
/// After "don't", these tell of the speaker or the world, and forbid nothing.
const STATING: &str = "know understand see get remember mind care worry hesitate pass work works";
/// Before "not", these make it forbid.
const COMMANDING: &str = "do must should shall rather better let's please";
const REPORTING: &str = "says mentions reads";
const NEW_CLAUSE: &str = "but then so just only because sondern aber mais pero";
/// A question that opens so is about the skill, and asks for no run of it.
const INQUIRING: &str = "what what's whats why how when where which who whose does did is isn't \
    was has should if whether";
/// What may stand between the start of a command and its verb.
const LEADING: &str = "and also now first next finally please ok okay yes yeah then";
/// Before a name, these make it a thing or a place: "the /login page", "redirects to /login".
const PLACING: &str = "the a an this that these my our your its their on at to in into from of \
    about under inside behind open opens opening visit visiting hit hitting called named";
/// After a name, these do the same.
const PLACES: &str = "page pages route routes endpoint endpoints url path api folder directory \
    dir screen view handler form";
/// After a name, these make it the subject of a statement.
const PREDICATES: &str = "is isn't was wasn't does doesn't did didn't has hasn't keeps gives \
    returns shows throws fails failed crashes crashed breaks broke hangs works worked seems looks \
    takes took redirects still";
const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

/// Chinese has no spaces to find a word by.
const UNSPACED_BEFORE: [&str; 12] = [
    "不要",
    "不用",
    "不必",
    "不许",
    "不能",
    "无需",
    "禁止",
    "勿",
    "别用",
    "别跑",
    "别运行",
    "别执行",
];
/// Japanese and Korean negate after the name.
const UNSPACED_AFTER: [&str; 6] = ["ないで", "不要", "禁止", "せずに", "지 마", "지마"];
const REFUSING_AFTER: [&str; 12] = [
    "is not needed",
    "isn't needed",
    "is not allowed",
    "isn't allowed",
    "is forbidden",
    "is off limits",
    "must not",
    "mustn't",
    "should not",
    "shouldn't",
    "nicht",
    "niemals",
];

/// What the writer wants of a skill that they name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Intent {
    Call,
    Refusal,
    /// They only speak of it.
    Remark,
}

/// How a name is marked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// `$name`, which little else looks like.
    Dollar,
    /// `/name`, which a route or a path looks like too.
    Slash,
    /// "the name skill".
    Prose,
}

/// The intent of a name that stands between these two texts.
pub(super) fn between(before: &str, form: Form, after: &str) -> Intent {
    // Hosts take an opening name for a call, whatever follows.
    if form != Form::Prose && before.trim_end().is_empty() {
        return Intent::Call;
    }
    let is_code = before.ends_with('`');
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(NEAR_BYTES))..];
    let after = &after[..after.floor_char_boundary(NEAR_BYTES)];
    let clause = clause_before(before);
    let words = words(&clause);
    if is_negated(&words)
        || UNSPACED_BEFORE.iter().any(|negation| clause.contains(negation))
        || PUTTING_OFF.iter().any(|phrase| own_clause(&words).join(" ").contains(phrase))
        || is_in_forbidden_list(before)
        || is_refused_after(after)
    {
        return Intent::Refusal;
    }
    let is_route = before.split_whitespace().next_back().is_some_and(|w| METHODS.contains(&w));
    let is_reported = words.iter().any(|word| has(REPORTING, word));
    if is_route || is_reported || is_inquiry(own_clause(&words)) || names_a_place(after) {
        return Intent::Remark;
    }
    if asks_to_run(&words) {
        return Intent::Call;
    }
    // With no verb that asks for it, a name is a call only where it can be nothing else.
    let is_alone =
        !before.contains(char::is_alphanumeric) && !after.contains(char::is_alphanumeric);
    let is_placed = words.last().is_some_and(|word| has(PLACING, word));
    let is_call = match form {
        _ if is_alone => true,
        _ if is_code || is_spoken_of(after) => false,
        Form::Dollar => true,
        Form::Slash => !is_placed,
        Form::Prose => false,
    };
    if is_call { Intent::Call } else { Intent::Remark }
}

/// Whether the text after a name goes on to say something of it: "/login gives a 500".
pub(crate) fn is_spoken_of(after: &str) -> bool {
    names_a_place(after) || has(PREDICATES, &next_word(after))
}

fn names_a_place(after: &str) -> bool {
    has(PLACES, &next_word(after))
}

/// The word that follows with no punctuation between, in lower case.
fn next_word(after: &str) -> String {
    let after = after.trim_start_matches(['`', '*', ' ']);
    let end = after.find(|c: char| !c.is_alphanumeric() && !"'’".contains(c));
    folded(&after[..end.unwrap_or(after.len())])
}

/// "What does it do" inquires. "Why not run it" and "when done run it" ask for a run.
fn is_inquiry(words: &[&str]) -> bool {
    let start = words.iter().position(|word| !has(LEADING, word)).unwrap_or(words.len());
    match &words[start..] {
        ["why", "not" | "don't", ..] | ["how" | "what", "about", ..] => false,
        ["when" | "if", rest @ ..] => !asks_to_run(rest) || rest.starts_with(&["i"]),
        [first, ..] => has(INQUIRING, first),
        [] => false,
    }
}

/// Whether the name opens an item of a list under a line such as "Never run these:".
fn is_in_forbidden_list(before: &str) -> bool {
    let is_item = |line: &str| {
        let marked = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        marked.starts_with(['-', '*', '•', '.', ')', '/', '$'])
    };
    let Some((above, own_line)) = before.rsplit_once('\n') else { return false };
    if own_line.contains(char::is_alphabetic) {
        return false;
    }
    let heading = above.lines().rev().find(|line| !is_item(line) && !line.trim().is_empty());
    let Some(heading) = heading.and_then(|line| line.trim_end().strip_suffix(':')) else {
        return false;
    };
    let clause = clause_before(heading);
    let mut words = words(&clause);
    words.retain(|word| !has("these those following skills commands", word));
    is_negated(&words)
}

/// Whether all that stands between two names makes a list of them, which has one intent.
pub(super) fn joins_list(gap: &str) -> bool {
    let is_joining = |word: &str| has("and or nor", &word.to_lowercase());
    gap.len() <= NEAR_BYTES
        && gap.split([' ', ',', '`', '、']).all(|word| word.is_empty() || is_joining(word))
}

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
    words.filter(|word| !word.is_empty()).collect()
}

fn folded(text: &str) -> String {
    text.to_lowercase().replace('’', "'")
}

/// The end of `text` that bears on what follows it, in lower case.
fn clause_before(text: &str) -> String {
    // A full stop inside `main.rs` ends nothing.
    let text = folded(text).replace(". ", "\n").replace(" - ", "\n");
    let sentence = text.rsplit(['\n', '!', '?', ';', '—', '。', '！', '？', '；']).next();
    let sentence = sentence.unwrap_or_default();
    let Some((earlier, last)) = sentence.rsplit_once([',', '，']) else {
        return sentence.to_owned();
    };
    // "Do not commit, push or run" is one list, and "do not, ever, run" one command.
    let is_list = words(last).iter().any(|word| has("or nor", word));
    let is_interrupted = earlier.split_once(',').is_some_and(|(opening, _)| {
        words(opening).last().is_some_and(|word| has("not don't never", word))
    });
    if is_list || is_interrupted { sentence } else { last }.to_owned()
}

/// The words from the last one that opens a clause of its own.
fn own_clause<'a, 'w>(words: &'a [&'w str]) -> &'a [&'w str] {
    let opens = |at: &usize| {
        let is_new_command = words[*at] == "and"
            && words.get(at + 1).is_some_and(|next| has(CALLING, next))
            && !words[..*at].last().is_some_and(|previous| has("go try ahead", previous));
        // "Don't just run" is still one clause.
        let follows_negation = words[..*at].last().is_some_and(|word| has("not don't", word));
        is_new_command || (has(NEW_CLAUSE, words[*at]) && !follows_negation)
    };
    let start = (0..words.len()).rfind(opens).map_or(0, |at| at + 1);
    &words[start..]
}

fn is_negated(words: &[&str]) -> bool {
    let words = own_clause(words);
    let is_forbidden = (0..words.len()).any(|at| forbids(words, at));
    let Some(nearest) = words.iter().rposition(|word| !has(CALLING, word) && !has(BETWEEN, word))
    else {
        return false;
    };
    match &words[..=nearest] {
        [.., "why", "not"] => false,
        [.., word] if has(OMITTING, word) => !is_forbidden,
        [.., word] if has(NEGATING, word) => true,
        [.., "instead"] => is_forbidden || words.get(nearest + 1) == Some(&"of"),
        _ => is_forbidden,
    }
}

fn forbids(words: &[&str], at: usize) -> bool {
    let previous = words[..at].last().copied().unwrap_or_default();
    let is_negation =
        has(FORBIDDING, words[at]) || (words[at] == "not" && has(COMMANDING, previous));
    let is_statement = words.get(at + 1).is_some_and(|next| has(STATING, next));
    is_negation && !is_statement && previous != "why"
}

fn is_refused_after(after: &str) -> bool {
    let after = folded(after);
    let clause = after.split(['\n', '.', ',', ';', '。', '、', '，', '/', '$']).next();
    let clause = clause.unwrap_or_default().trim_start_matches(['`', ' ']);
    REFUSING_AFTER.iter().any(|refusal| clause.starts_with(refusal))
        || (is_japanese_or_korean(clause) && UNSPACED_AFTER.iter().any(|no| clause.contains(no)))
}

/// By its kana or hangul. In Chinese, a later 不要 is about something else.
fn is_japanese_or_korean(text: &str) -> bool {
    text.contains(|c| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}'))
}

fn asks_to_run(words: &[&str]) -> bool {
    let mut telling = words.iter().rev().filter(|word| !has(BETWEEN, word));
    matches!(words, [.., "how" | "what", "about"])
        || telling.next().is_some_and(|word| has(CALLING, word) || has("then now", word))
}
