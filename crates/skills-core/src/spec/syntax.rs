//! Finds the YAML that is valid, but that the reference validator refuses.

/// A kind of YAML, and how to do without it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Refusal {
    pub(super) what: &'static str,
    pub(super) help: &'static str,
}

const DASHES: Refusal = Refusal { what: "`---` inside the frontmatter", help: "use another dash" };
const DOTS: Refusal = Refusal { what: "`...` as the frontmatter's end", help: "end it with `---`" };
const TAB: Refusal = Refusal { what: "a tab outside quotes", help: "use spaces" };
const BRACKETS: Refusal =
    Refusal { what: "lists and mappings in brackets", help: "quote it, or use a line per item" };
const ANCHORS: Refusal =
    Refusal { what: "anchors, aliases and tags", help: "write the value out, or quote it" };

/// The first use of each refused kind, with its line from 1.
pub(super) fn refusals(text: &str) -> Vec<(usize, Refusal)> {
    let lines = (1..).zip(text.lines()).skip_while(|(_, line)| !line.starts_with("---"));
    let mut lines = lines.skip(1).peekable();
    let mut scanner = Scanner::default();
    let mut found = Vec::new();
    while let Some((number, line)) = lines.next_if(|(_, line)| !line.starts_with("---")) {
        if line.trim_end() == "..." {
            let is_closed = lines.peek().is_some_and(|(_, next)| next.starts_with("---"));
            if !is_closed {
                found.push((number, DOTS));
            }
            break;
        }
        let refusal = scanner.line(line).or(line.contains("---").then_some(DASHES));
        if let Some(refusal) = refusal
            && found.iter().all(|(_, known)| *known != refusal)
        {
            found.push((number, refusal));
        }
    }
    found
}

/// Follows which lines start a value, and which only continue a text.
#[derive(Default)]
struct Scanner {
    /// The column of the latest key or list item. A text goes on in the lines right of it.
    margin: usize,
    open: Option<Text>,
}

#[derive(Clone, Copy)]
enum Text {
    Plain,
    /// Under `|` or `>`.
    Block,
    /// Before this closing quote.
    Quoted(char),
}

impl Scanner {
    fn line(&mut self, line: &str) -> Option<Refusal> {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        let is_continued = content.is_empty() || indent > self.margin;
        match self.open {
            Some(Text::Quoted(quote)) => self.quoted(content, quote),
            Some(Text::Block) if is_continued => None,
            Some(Text::Plain) if is_continued => tab_in(content),
            _ => self.entry(content, indent),
        }
    }

    /// A line that starts with list marks, a key, a value, or several of those.
    fn entry(&mut self, mut rest: &str, indent: usize) -> Option<Refusal> {
        self.open = None;
        let end = indent + rest.len();
        while let Some(item) = rest.strip_prefix("- ") {
            self.margin = end - rest.len();
            rest = item.trim_start_matches(' ');
        }
        if let Some(value) = after_key(rest) {
            self.margin = end - rest.len();
            rest = value.trim_start_matches(' ');
        }
        let first = rest.chars().next()?;
        self.open = Some(Text::Plain);
        match first {
            '#' => {
                self.open = None;
                None
            }
            '[' | '{' => Some(BRACKETS),
            '&' | '*' | '!' => Some(ANCHORS),
            '"' | '\'' => self.quoted(&rest[1..], first),
            '|' | '>' => {
                self.open = Some(Text::Block);
                tab_in(rest)
            }
            _ => tab_in(rest),
        }
    }

    fn quoted(&mut self, inside: &str, quote: char) -> Option<Refusal> {
        let after = after_quote(inside, quote);
        self.open = after.is_none().then_some(Text::Quoted(quote));
        tab_in(after?)
    }
}

/// What follows the colon, if the text starts with a key.
fn after_key(text: &str) -> Option<&str> {
    let is_separator = |after: &str| after.is_empty() || after.starts_with([' ', '\t']);
    match text.chars().next()? {
        '[' | '{' | '&' | '*' | '!' | '#' => None,
        quote @ ('"' | '\'') => after_quote(&text[1..], quote)?.trim_start().strip_prefix(':'),
        _ => text.match_indices(':').map(|(at, _)| &text[at + 1..]).find(|it| is_separator(it)),
    }
}

/// What follows the quote that closes a text.
fn after_quote(inside: &str, quote: char) -> Option<&str> {
    let mut letters = inside.char_indices().peekable();
    while let Some((at, letter)) = letters.next() {
        let is_doubled = letter == '\'' && letters.peek().is_some_and(|(_, next)| *next == '\'');
        let is_escape = if quote == '"' { letter == '\\' } else { is_doubled };
        if is_escape {
            letters.next();
        } else if letter == quote {
            return Some(&inside[at + 1..]);
        }
    }
    None
}

/// A comment may hold tabs.
fn tab_in(text: &str) -> Option<Refusal> {
    let before_comment = text.split(" #").next().unwrap_or(text);
    (!text.starts_with('#') && before_comment.contains('\t')).then_some(TAB)
}
