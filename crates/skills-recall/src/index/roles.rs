//! Which skills of a catalog suit which everyday jobs, read back from the index.

use foldhash::HashMap;

use super::parts::{GONE, Part};
use crate::{jobs::Job, segment::Damaged};

/// Skills are given by their positions in the catalog, and suitability is from 0 to 1.
#[derive(Debug, Default)]
pub(crate) struct Roles {
    by_job: Vec<Vec<(usize, f32)>>,
    by_skill: HashMap<usize, Vec<(Job, f32)>>,
}

impl Roles {
    pub(super) fn new(parts: &[Part]) -> Result<Self, Damaged> {
        let mut roles = Self::default();
        for job in Job::all() {
            let mut skills = Vec::new();
            for part in parts {
                for posting in part.segment.postings(job.key())? {
                    let place = part.places[posting.document()];
                    if place != GONE {
                        skills.push((place as usize, posting.strength()));
                    }
                }
            }
            skills.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            for (position, suitability) in &skills {
                roles.by_skill.entry(*position).or_default().push((job, *suitability));
            }
            roles.by_job.push(skills);
        }
        Ok(roles)
    }

    /// The skills that suit a job, best first.
    pub(crate) fn skills_for(&self, job: Job) -> &[(usize, f32)] {
        &self.by_job[job.number()]
    }

    /// The jobs that a skill suits.
    pub(crate) fn jobs_of(&self, position: usize) -> &[(Job, f32)] {
        self.by_skill.get(&position).map_or(&[], Vec::as_slice)
    }
}
