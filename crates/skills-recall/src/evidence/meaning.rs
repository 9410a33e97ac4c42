//! How near a skill lies to the message in meaning, by the cosine of their embeddings.

use std::ops::RangeInclusive;

use super::{Kind, Situation, magnitude};
use crate::{chance::Measure, semantic::Likeness};

const CANDIDATES: usize = 8;
/// Any two texts are a little alike.
const UNRELATED: f32 = 0.15;
const WIDE_LEAD: f32 = 0.25;

pub(crate) struct Meaning {
    cosines: Vec<f32>,
    best: Vec<(usize, f32)>,
}

impl Meaning {
    pub(crate) fn new(situation: &Situation, likeness: &Likeness) -> Self {
        let cosines = likeness.cosines();
        let best = situation.best(&cosines, CANDIDATES);
        Self { cosines, best }
    }

    fn cosine(&self, position: usize) -> f32 {
        self.cosines.get(position).copied().unwrap_or(0.0)
    }

    /// How much nearer a skill is than any other.
    fn lead(&self, position: usize) -> f32 {
        let rival = self.best.iter().find(|(other, _)| *other != position);
        self.cosine(position) - rival.map_or(0.0, |(_, cosine)| *cosine).max(UNRELATED)
    }
}

impl Kind for Meaning {
    fn name(&self) -> &'static str {
        "meaning"
    }

    fn candidates(&self) -> Vec<usize> {
        self.best.iter().map(|(position, _)| *position).collect()
    }

    fn measure(&self, position: usize) -> Vec<Measure> {
        let cosine = self.cosine(position);
        let crowd = self.best.get(CANDIDATES - 1).map_or(0.0, |(_, cosine)| *cosine).max(UNRELATED);
        vec![
            ("cosine", (cosine - UNRELATED).max(0.0)),
            ("lead", magnitude(self.lead(position), 0.1)),
            ("above-crowd", magnitude(cosine - crowd, 0.1)),
        ]
    }

    /// The network knows one model's cosines. A lead this wide decides with any model.
    fn bounds(&self, position: usize) -> RangeInclusive<f32> {
        ((self.lead(position) - WIDE_LEAD) * 2.0).clamp(0.0, 0.9)..=1.0
    }

    fn describe(&self, position: usize) -> String {
        let cosine = self.cosine(position);
        match self.best.iter().position(|(other, _)| *other == position) {
            Some(0) => format!("it is the nearest skill in meaning (cosine {cosine:.2})"),
            Some(_) => format!("it is among the nearest skills in meaning (cosine {cosine:.2})"),
            None => format!("other skills are nearer in meaning (its cosine is {cosine:.2})"),
        }
    }
}
