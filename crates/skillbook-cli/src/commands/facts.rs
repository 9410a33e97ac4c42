//! What `list` and `show` tell of a skill. Scripts rely on these keys.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::Serialize;
use skills_core::{Entry, Layer, Missing, Requirements};

use super::ranking::{body_tokens, listing_tokens};

#[derive(Serialize)]
pub(super) struct Facts<'a> {
    name: &'a str,
    description: &'a str,
    category: Option<&'a str>,
    source: Layer,
    path: Option<Cow<'a, str>>,
    available: bool,
    requires: Needs<'a>,
    missing: Needs<'a>,
    always: bool,
    model_invocable: bool,
    see_also: &'a [String],
    aliases: &'a [String],
    uses: u64,
    last_used: Option<Timestamp>,
    recalled: u64,
    last_recalled: Option<Timestamp>,
    ignored: u64,
    tokens: usize,
    listing_tokens: usize,
    first_seen: Option<Timestamp>,
    pinned: bool,
    carried: bool,
    groups: &'a [String],
    carriers: &'a [String],
    summary: Option<&'a str>,
}

#[derive(Default, Serialize)]
pub(super) struct Needs<'a> {
    bins: Cow<'a, [String]>,
    #[serde(rename = "anyBins", skip_serializing_if = "<[_]>::is_empty")]
    any_bins: &'a [String],
    env: &'a [String],
    os: &'a [String],
}

impl<'a> Needs<'a> {
    pub(super) fn unmet(missing: &'a Missing) -> Self {
        Self {
            // A script that reads only `bins` must see that a program is missing.
            bins: [&*missing.bins, &missing.any_bins].concat().into(),
            any_bins: &missing.any_bins,
            env: &missing.env,
            os: &missing.os,
        }
    }
}

impl<'a> Facts<'a> {
    pub(super) fn of(entry: &'a Entry) -> Self {
        let (meta, notes) = (entry.meta(), &entry.notes);
        let Requirements { bins, any_bins, env, os, .. } = &meta.requires;
        let missing = entry.availability.missing().map(Needs::unmet);
        Self {
            name: entry.name(),
            description: entry.description(),
            category: entry.category(),
            source: entry.layer,
            path: entry.path().map(|path| path.to_string_lossy()),
            available: entry.is_available(),
            requires: Needs { bins: bins.into(), any_bins, env, os },
            missing: missing.unwrap_or_default(),
            always: meta.always,
            model_invocable: !meta.user_only,
            see_also: &meta.see_also,
            aliases: &meta.aliases,
            uses: notes.usage.uses,
            last_used: notes.usage.last_used,
            recalled: notes.pushes.count,
            last_recalled: notes.pushes.last,
            ignored: notes.pushes.ignored,
            tokens: body_tokens(entry),
            listing_tokens: listing_tokens(entry),
            first_seen: notes.usage.first_seen,
            pinned: notes.pinned,
            carried: !notes.uncarried,
            groups: &notes.groups,
            carriers: &notes.carriers,
            summary: notes.summary.as_deref(),
        }
    }
}

/// What sets a skill apart from an ordinary one, in words.
pub(super) fn remarks(entry: &Entry) -> Vec<String> {
    let flags = [
        (entry.meta().always, "always on"),
        (entry.meta().user_only, "for people only"),
        (entry.notes.pinned, "pinned"),
        (entry.notes.uncarried, "not carried"),
    ];
    let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, words)| words.to_owned());
    let needs = entry.availability.missing().map(|needs| format!("unavailable: needs {needs}"));
    needs.into_iter().chain(flags).collect()
}
