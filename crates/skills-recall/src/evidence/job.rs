//! The everyday job that a message is about, which goes to the library's best skill for it.

use std::ops::RangeInclusive;

use super::{Kind, Situation, magnitude, project::Relation, words::Words};
use crate::{chance::Measure, jobs::Job};

/// A skill that suits a job less than this does not do it: it only touches on it.
pub(crate) const DOES_JOB: f32 = 0.4;
/// Beyond this, suitability only ranks skills. A terse description must not cost a skill its job.
const PLAINLY_SUITED: f32 = 0.65;
/// A job that is less likely than this brings no candidates.
const LEAST_LIKELY: f32 = 0.02;
/// The least chance of the best skill for a job that the message is surely about.
const TRUST: f32 = 0.8;
const CANDIDATES_PER_JOB: usize = 3;
/// Of the skills for a job, this many are looked at for their language.
const SHORTLIST: usize = 12;

pub(crate) struct Jobs<'a> {
    situation: &'a Situation<'a>,
    words: &'a Words<'a>,
    /// The likelihood of the message's likeliest job.
    likeliest: f32,
}

/// What one skill has to do with the likeliest of its jobs.
pub(crate) struct Role {
    pub(crate) job: Job,
    pub(crate) likelihood: f32,
    pub(crate) suitability: f32,
    /// Its suitability as a share of the best skill's.
    share_of_best: f32,
    /// It is the library's best skill for the job.
    pub(crate) is_best: bool,
}

impl<'a> Jobs<'a> {
    pub(crate) fn new(situation: &'a Situation<'a>, words: &'a Words<'a>) -> Self {
        let jobs = Job::all().filter(|job| job.is_for_skills());
        let likeliest = jobs.map(|job| situation.jobs.of(job)).fold(f32::EPSILON, f32::max);
        Self { situation, words, likeliest }
    }

    /// The job for which a skill would be recalled now, if it suits any.
    pub(crate) fn role(&self, position: usize) -> Option<Role> {
        let likelihood = |job: Job| self.situation.jobs.of(job);
        // Where no job is likely, this falls to the one that it suits best.
        let claim =
            |(job, suitability): &&(Job, f32)| (likelihood(*job) + 0.05) * suitability.powi(2);
        let jobs = self.situation.index.roles().jobs_of(position);
        let (job, _) = *jobs.iter().max_by(|a, b| claim(a).total_cmp(&claim(b)))?;
        let suitability = self.suitability(position, job);
        let best = self.skills_for(job).first().copied();
        Some(Role {
            job,
            likelihood: likelihood(job),
            suitability,
            share_of_best: best.map_or(0.0, |(_, best)| (suitability / best).min(1.0)),
            is_best: best.is_some_and(|(best, _)| best == position) && suitability >= DOES_JOB,
        })
    }

    /// How well a skill suits a job in this project.
    pub(crate) fn suitability(&self, position: usize, job: Job) -> f32 {
        let jobs = self.situation.index.roles().jobs_of(position);
        let Some((_, anywhere)) = jobs.iter().find(|(own, _)| *own == job) else { return 0.0 };
        anywhere
            * match Relation::of(self.situation, position) {
                Relation::General => 1.0,
                Relation::SameLanguage => 1.1,
                Relation::LanguageUnknown => 0.4,
                Relation::OtherLanguage => 0.1,
            }
    }

    /// The offered skills that suit a job in this project, best first.
    pub(crate) fn skills_for(&self, job: Job) -> Vec<(usize, f32)> {
        let listed = self.situation.index.roles().skills_for(job).iter();
        let offered = listed.filter(|(position, _)| self.situation.entry(*position).is_offered());
        let mut skills: Vec<_> = (offered.take(SHORTLIST))
            .map(|(position, _)| (*position, self.suitability(*position, job)))
            .collect();
        skills.sort_by(|a, b| b.1.total_cmp(&a.1));
        skills
    }
}

impl Kind for Jobs<'_> {
    fn name(&self) -> &'static str {
        "job"
    }

    fn candidates(&self) -> Vec<usize> {
        let likely = Job::all().filter(|job| self.situation.jobs.of(*job) >= LEAST_LIKELY);
        let skills =
            likely.flat_map(|job| self.skills_for(job).into_iter().take(CANDIDATES_PER_JOB));
        skills.map(|(position, _)| position).collect()
    }

    fn measure(&self, position: usize) -> Vec<Measure> {
        let strength = self.words.strength(position);
        let role = self.role(position);
        let own = role.as_ref().map_or(0.0, |role| role.likelihood);
        let mut measures = vec![("words-beside-the-job", strength * (self.likeliest - own))];
        let Some(role) = role else { return measures };

        let likely = magnitude(role.likelihood, 0.01);
        if role.suitability < DOES_JOB {
            measures.push(("narrow-skill", strength * role.likelihood));
            return measures;
        }
        measures.extend([
            ("likely", likely * (role.suitability / PLAINLY_SUITED).min(1.0)),
            ("words-agree", strength * role.likelihood),
            ("words-only", strength * (1.0 - role.likelihood).powi(4)),
            ("likeliest-job", likely * role.likelihood / self.likeliest),
            // "Debug my schema markup" may be better served by a skill on schema markup.
            ("own-subject", likely * self.situation.jobs.of_named("subject")),
            ("in-other-talk", likely * self.situation.jobs.of_named("other").sqrt()),
            ("in-reply", likely * self.situation.jobs.of_named("go-on")),
        ]);
        if role.is_best {
            measures.extend([("best-skill", likely), ("best-skill-sure", role.likelihood)]);
        } else {
            measures.push(("runner-up", likely * role.share_of_best.powi(2)));
        }
        measures
    }

    /// The network has seen few skills so terse that they share no word with a bug report.
    fn bounds(&self, position: usize) -> RangeInclusive<f32> {
        let Some(role) = self.role(position).filter(|role| role.is_best) else { return 0.0..=1.0 };
        let jobs = &self.situation.jobs;
        let is_everyday = match role.job.id() {
            // Talk of skills never reads like ordinary coding, so that is no reason for doubt.
            "write-skill" => 1.0,
            _ => (1.0 - jobs.of_named("subject")) * (1.0 - jobs.of_named("other")),
        };
        let suits = (role.suitability / PLAINLY_SUITED).min(1.0);
        TRUST * role.likelihood * is_everyday * suits..=1.0
    }

    fn describe(&self, position: usize) -> String {
        let percent = |likelihood: f32| format!("{:.0}%", 100.0 * likelihood);
        let Some(role) = self.role(position) else {
            return "it is for no everyday job".to_owned();
        };
        let rank = match self.skills_for(role.job).first() {
            _ if role.is_best => "it is your best skill for that".to_owned(),
            _ if role.suitability < DOES_JOB => {
                "it is too narrow to be the skill for that".to_owned()
            }
            Some((best, _)) => format!("{} suits that better", self.situation.entry(*best).name()),
            None => "it is not on offer".to_owned(),
        };
        let about = role.job.about();
        format!(
            "the message is {} likely to be about {about}, and {rank}",
            percent(role.likelihood)
        )
    }
}
