//! The tools that write a skill's content.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use skills_core::{
    Change, Edit, Entry, Layer, Origin, Skill, SkillName,
    format::{self, Revision},
    overlap, text,
    tool::Context,
};

use super::{ToolWriter, reasoned, reply, terms, tool};
use crate::{
    Action, Bundle, DEFAULT_AGENT, Outcome,
    draft::{Request, find, text_of, write_back},
    error::{At, Result, refuse},
    registry::blocking,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewSkill {
    /// Permanent: up to 64 lowercase letters, digits and hyphens.
    name: String,
    /// What it does and when to use it, in up to 1,024 characters.
    description: String,
    /// The procedure in Markdown, with no frontmatter, in up to 12,000 characters.
    body: String,
    /// The folder to file it under, such as "git" or "ops/deploy".
    category: Option<String>,
    /// Names of related skills.
    see_also: Option<Vec<String>>,
    /// Why, in one sentence, for the person who decides.
    reason: Option<String>,
}

tool!(Create, "skill_create", Adds, |writer, context, it: NewSkill| {
    let similar = similar_skill(context, &it).await?;
    let mut terms = reasoned(Self::NAME, it.reason.as_deref());
    if let Some(similar) = &similar {
        terms.reason += &format!(" It is much like {similar}.");
    }
    let mut reply = reply(writer.create(context, terms, it).await)?;
    if let Some(similar) = similar.filter(|_| reply.ok) {
        reply.content += &format!(
            "\nNear-duplicate: {similar} covers much the same. If it is the same task, extend \
             {similar} with skill_update instead, and keep only that one."
        );
    }
    Ok(reply)
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Rewrite {
    /// The skill's exact name.
    name: String,
    /// A new description, in up to 1,024 characters.
    description: Option<String>,
    /// The whole new body, with no frontmatter: up to 12,000 characters, or 4,000 more than now.
    body: Option<String>,
    /// The whole new list of related skills.
    see_also: Option<Vec<String>>,
    /// Why, in one sentence, for the person who decides.
    reason: Option<String>,
}

tool!(Update, "skill_update", Destroys, |writer, context, it: Rewrite| {
    reply(writer.update(context, reasoned(Self::NAME, it.reason.as_deref()), it).await)
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Unwanted {
    /// Its exact name.
    name: String,
    /// Why, in one sentence, for the person who decides.
    reason: Option<String>,
}

tool!(Delete, "skill_delete", Destroys, |writer, context, it: Unwanted| {
    let terms = reasoned(Self::NAME, it.reason.as_deref());
    reply(writer.write(context, terms, Request::Action(Action::Delete { name: it.name })).await)
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Saved {
    /// "name" or "category/name", in lowercase letters, digits and hyphens.
    name: String,
    /// The whole skill in Markdown. Open with a line that says when to use it.
    content: String,
}

tool!(Save, "skill_save", Destroys, |writer, context, it: Saved| {
    reply(writer.save(context, terms("the tool that saves a skill"), it).await)
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Own {
    /// Lowercase letters, digits and hyphens.
    name: String,
    /// The whole skill in Markdown. Open with a line that says when to use it.
    content: String,
}

tool!(Set, "skill_set", Destroys, |writer, context, it: Own| {
    let agent = context.agent.unwrap_or(DEFAULT_AGENT);
    let name = it.name.strip_prefix(&format!("{agent}/")).unwrap_or(&it.name).to_owned();
    if let Some(old) = context.catalog.get(&name).filter(|old| old.layer == Layer::Agent)
        && let Err(refusal) = check_write_back(old, &it.content).await
    {
        return reply(Err(refusal));
    }
    let bundle = Bundle::from_bytes(it.content);
    let action = Action::Import { name, category: None, agent: Some(agent.to_owned()), bundle };
    let mut terms = terms("the tool that sets its own skill");
    terms.needs_review = true;
    reply(writer.write(context, terms, Request::Action(action)).await)
});

impl ToolWriter {
    async fn create(&self, context: Context<'_>, terms: Change, it: NewSkill) -> Result<Outcome> {
        let name = SkillName::portable(&it.name)?;
        let revision = revision(Some(it.description), Some(it.body), it.see_also)?;
        let text = format::compose(&name, &revision);
        let edit = Edit::Create { name, category: it.category, text };
        self.write(context, terms, Request::Edits(vec![edit])).await
    }

    async fn update(&self, context: Context<'_>, terms: Change, it: Rewrite) -> Result<Outcome> {
        let entry = find(context.catalog, &it.name, Origin::Tool)?;
        let revision = revision(it.description, it.body, it.see_also)?;
        if revision == Revision::default() {
            refuse!("Give a new description, body or see_also.");
        }
        if let Some(body) = &revision.body {
            check_write_back(entry, body).await?;
        }
        let text = revised(entry, |_| revision).await?;
        self.write(context, terms, Request::Rewrite(Box::new(entry.clone()), text)).await
    }

    async fn save(&self, context: Context<'_>, terms: Change, it: Saved) -> Result<Outcome> {
        let (category, name) = match it.name.rsplit_once('/') {
            Some(("", _)) => {
                refuse!("A name cannot start with a slash. Give name or category/name.")
            }
            Some((category, name)) => (Some(category.to_owned()), name),
            None => (None, it.name.as_str()),
        };
        let old = find(context.catalog, &it.name, Origin::Tool).ok();
        let name = old.map_or_else(|| SkillName::portable(name), |old| Ok(old.name().clone()))?;
        let skill_name = name.clone();
        let (new, _) = blocking(move || Skill::parse(skill_name, it.content.as_bytes())).await??;
        if let Some(old) = old {
            check_write_back(old, new.body()).await?;
        }
        let written = new.clone();
        let (whole, has_more_keys) = blocking(move || in_standard_form(&written)).await??;
        let request = match old.cloned().map(Box::new) {
            None => Request::Edits(vec![Edit::Create { name, category, text: whole }]),
            Some(old) if has_more_keys => Request::Rewrite(old, whole),
            Some(old) => {
                let text = revised(&old, move |old| replacing(old, &new)).await?;
                Request::Rewrite(old, text)
            }
        };
        self.write(context, terms, request).await
    }
}

/// The label of the skill that `new` nearly repeats, if there is one.
async fn similar_skill(context: Context<'_>, new: &NewSkill) -> Result<Option<String>> {
    let entries = context.catalog.entries().to_vec();
    let name = new.name.clone();
    let description = new.description.clone();
    let find = move || {
        let for_models: Vec<_> = entries.iter().filter(|entry| !entry.meta().user_only).collect();
        let similar = overlap::closest_by_heading(&for_models, &name, &description)?;
        Some(similar.label().into_owned())
    };
    Ok(blocking(find).await?)
}

/// A skill's text with its name and description stated, and whether it has keys besides those.
fn in_standard_form(skill: &Skill) -> Result<(String, bool)> {
    let revision = Revision::new(skill.description(), skill.body());
    let whole = format::revise(skill.name(), skill.text(), &revision)?;
    let keys = format::frontmatter(&whole)?;
    let has_more_keys = keys.as_ref().and_then(Value::as_object).is_some_and(|keys| keys.len() > 2);
    Ok((whole, has_more_keys))
}

fn revision(
    description: Option<String>,
    body: Option<String>,
    see_also: Option<Vec<String>>,
) -> Result<Revision> {
    if description.as_ref().is_some_and(|description| description.trim().is_empty()) {
        refuse!("The description is empty. Say what the skill does and when to use it.");
    }
    for name in see_also.iter().flatten() {
        if name.contains(',') || name.split('/').any(|step| SkillName::new(step).is_err()) {
            refuse!("{:?} in see_also is not a skill's name.", text::shorten(name, 80));
        }
    }
    let mut revision = Revision::default();
    revision.description = description;
    revision.body = body;
    revision.see_also = see_also;
    Ok(revision)
}

/// The skill's text may still have to be read.
async fn check_write_back(entry: &Entry, body: &str) -> Result<()> {
    let skill = entry.skill.clone();
    let body = body.to_owned();
    blocking(move || write_back::check_body(&skill, &body)).await?
}

/// Takes the body of `new`. A description that only repeated the old body's opening follows it.
fn replacing(old: &Skill, new: &Skill) -> Revision {
    let opening = Skill::from_text(old.name(), old.body());
    let was_stated = !opening.is_ok_and(|body| body.description() == old.description());
    let mut revision = Revision::new(new.description(), new.body());
    revision.description.take_if(|_| was_stated && new.meta().description_inferred);
    revision
}

/// The skill's text with the revision made. It gains a description if it stated none.
async fn revised(
    entry: &Entry,
    revision: impl FnOnce(&Skill) -> Revision + Send + 'static,
) -> Result<String> {
    let skill = entry.skill.clone();
    let revise = move || {
        let source = skill.source().at(skill.path().unwrap_or(skill.name().as_str().as_ref()))?;
        let mut revision = revision(&skill);
        if skill.meta().description_inferred {
            revision.description.get_or_insert_with(|| skill.description().to_owned());
        }
        Ok(format::revise(skill.name(), &text_of(skill.name(), &source)?, &revision)?)
    };
    blocking(revise).await?
}
