//! The postings of the terms whose keys begin alike: the unit that is read and checked.

use crate::document::Impact;

/// Ten for the strength, and above them one for whether the term is declared.
const IMPACT_BITS: u32 = 11;
const DECLARED: u32 = 1 << (IMPACT_BITS - 1);
const MAX_STEPS: u32 = DECLARED - 1;

/// How many skills a segment can number.
pub(crate) const MAX_DOCUMENTS: usize = 1 << (u32::BITS - IMPACT_BITS);

/// A skill's number in its segment, and the impact of one term on it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Posting(u32);

impl Posting {
    pub(super) fn new(document: usize, impact: Impact) -> Self {
        let steps = (impact.strength * MAX_STEPS as f32 + 0.5) as u32;
        let declared = if impact.is_declared { DECLARED } else { 0 };
        Self((document as u32) << IMPACT_BITS | declared | steps.clamp(1, MAX_STEPS))
    }

    pub(crate) fn document(self) -> usize {
        (self.0 >> IMPACT_BITS) as usize
    }

    /// Its strength times one of two worths: of a term that only the body has, or a declared one.
    pub(crate) fn score(self, worth: &[f32; 2]) -> f32 {
        worth[usize::from(self.is_declared())] * self.strength()
    }

    /// From 0 to 1.
    pub(crate) fn strength(self) -> f32 {
        (self.0 & MAX_STEPS) as f32 * (MAX_STEPS as f32).recip()
    }

    /// Whether the term stands somewhere else than in the body.
    pub(crate) fn is_declared(self) -> bool {
        self.0 & DECLARED != 0
    }

    pub(super) fn renumbered(self, document: usize) -> Self {
        Self((document as u32) << IMPACT_BITS | self.0 & (DECLARED | MAX_STEPS))
    }
}

/// A posting with its term's tag, in one number that sorts by term and then by skill.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tagged(u64);

impl Tagged {
    pub(super) fn new(tag: u32, posting: Posting) -> Self {
        Self(u64::from(tag) << 32 | u64::from(posting.0))
    }

    fn tag(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

#[derive(Debug)]
pub(super) struct Bucket {
    /// Each term's tag, in order, and where its postings end.
    terms: Box<[(u32, u32)]>,
    postings: Box<[Posting]>,
}

impl Bucket {
    pub(super) fn new(mut tagged: Vec<Tagged>) -> Self {
        tagged.sort_unstable();
        let mut end = 0;
        let terms = tagged.chunk_by(|a, b| a.tag() == b.tag()).map(|term| {
            end += term.len() as u32;
            (term[0].tag(), end)
        });
        let postings = tagged.iter().map(|tagged| Posting(tagged.0 as u32));
        Self { terms: terms.collect(), postings: postings.collect() }
    }

    pub(super) fn get(&self, tag: u32) -> &[Posting] {
        let found = self.terms.binary_search_by_key(&tag, |(tag, _)| *tag);
        found.map_or(&[], |term| self.postings_of(term))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, Posting)> {
        let terms = self.terms.iter().enumerate();
        terms.flat_map(|(term, (tag, _))| self.postings_of(term).iter().map(|p| (*tag, *p)))
    }

    fn postings_of(&self, term: usize) -> &[Posting] {
        let start = term.checked_sub(1).map_or(0, |before| self.terms[before].1);
        &self.postings[start as usize..self.terms[term].1 as usize]
    }

    /// The number of terms, the terms, and the postings, as little-endian numbers.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut numbers = vec![(self.terms.len() as u32).to_le_bytes()];
        numbers.extend(self.terms.iter().flat_map(|&(tag, end)| [tag, end].map(u32::to_le_bytes)));
        numbers.extend(self.postings.iter().map(|posting| posting.0.to_le_bytes()));
        numbers.into_flattened()
    }

    /// `None` unless the bytes are a bucket over this many documents.
    pub(super) fn from_bytes(bytes: &[u8], documents: usize) -> Option<Self> {
        let (count, numbers) = bytes.as_chunks::<4>().0.split_first()?;
        let count = u32::from_le_bytes(*count) as usize;
        let (terms, postings) = numbers.split_at_checked(count.checked_mul(2)?)?;
        let terms = terms.as_chunks::<2>().0.iter().map(|term| term.map(u32::from_le_bytes).into());
        let postings = postings.iter().map(|posting| Posting(u32::from_le_bytes(*posting)));
        let bucket = Self { terms: terms.collect(), postings: postings.collect() };
        let ends = bucket.terms.iter().map(|(_, end)| *end as usize);
        let is_sound = ends.chain([bucket.postings.len()]).is_sorted()
            && bucket.postings.iter().all(|posting| posting.document() < documents);
        is_sound.then_some(bucket)
    }
}
