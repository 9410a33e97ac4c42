//! Gathers the skills that a closer judge should see for a message.

use skills_core::Entry;

use crate::{assessment::Assessment, jobs::Job};

/// How many of the likeliest candidates open the list.
const BY_CHANCE: usize = 8;
/// The most skills for one job.
const PER_JOB: usize = 3;

/// Their positions. Each kind of evidence misses what another finds, so they take turns.
pub(crate) fn of(assessment: &Assessment) -> Vec<usize> {
    let limit = assessment.query().limit;
    let likeliest = assessment.likeliest().into_iter().take(BY_CHANCE);
    let mut chosen: Vec<usize> = likeliest.map(|(position, _)| position).collect();

    let mut by_job = for_jobs(assessment).into_iter();
    let mut by_words = assessment.ranking(&Entry::is_offered).into_iter();
    // A small library is shown whole.
    let all = 0..assessment.situation.index.catalog().entries().len();
    let mut others = all.filter(|position| assessment.entry(*position).is_offered());
    while chosen.len() < limit {
        let before = chosen.len();
        let next = by_job.find(|position| !chosen.contains(position));
        chosen.extend(next);
        let next = by_words.find(|position| !chosen.contains(position));
        chosen.extend(next);
        if chosen.len() == before {
            let Some(next) = others.find(|position| !chosen.contains(position)) else { break };
            chosen.push(next);
        }
    }
    chosen.truncate(limit);
    chosen
}

/// The best skills for every job, however unlikely, those of the likeliest jobs first.
fn for_jobs(assessment: &Assessment) -> Vec<usize> {
    let mut claims = Vec::new();
    for job in Job::all().filter(|job| job.is_for_skills()) {
        let mut claim = assessment.situation.jobs.of(job);
        for (position, suitability) in assessment.jobs.skills_for(job).into_iter().take(PER_JOB) {
            claims.push((position, claim * suitability));
            // A job's second skill adds less than another job's first.
            claim /= 4.0;
        }
    }
    claims.sort_by(|a, b| b.1.total_cmp(&a.1));
    claims.into_iter().map(|(position, _)| position).collect()
}
